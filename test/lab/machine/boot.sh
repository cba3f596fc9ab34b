#!/bin/sh
# boot.sh: process 1 of a new host, in fresh namespaces. It leaves the machine's files behind, plugs
# into the switch and becomes the host's init. Arguments are pairs: a machine's path, and where the
# host sees it, read-only. The rest comes from the environment.
# shellcheck disable=SC2154
set -eu
exec 3<"/proc/$KEEPER/ns/net"

# Relative names keep the cache's own path, whatever it holds, out of the mount options.
cd "$CACHE"
mount -t overlay -o "nodev,lowerdir=$LAYERS,upperdir=$DISK/upper,workdir=$DISK/work" overlay "$DISK/root"
cd "$DISK/root"

mount -t proc -o nosuid,nodev,noexec proc proc
mount -t sysfs -o ro,nosuid,nodev,noexec sysfs sys
mount -t cgroup2 cgroup2 sys/fs/cgroup
# Network settings belong to the host's namespace; the rest of these belong to the machine.
mount --bind proc/sys/net proc/sys/net
for path in sys sysrq-trigger irq bus; do
  [ ! -e "proc/$path" ] || mount --rbind -o ro "proc/$path" "proc/$path"
done

mount -t tmpfs -o nosuid,mode=755,size=1m tmpfs dev
mount -t tmpfs -o nosuid,nodev,mode=755 tmpfs run
cp -a /dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty dev/
mkdir dev/pts dev/shm run/sshd
mkdir -m 1777 run/lock
mount -t devpts -o newinstance,ptmxmode=666,mode=620,gid=5 devpts dev/pts
mount -t tmpfs -o nosuid,nodev tmpfs dev/shm
ln -s pts/ptmx /proc/self/fd dev/
ln -s fd/0 dev/stdin
ln -s fd/1 dev/stdout
ln -s fd/2 dev/stderr

while [ $# -gt 0 ]; do
  if [ -d "$1" ]; then mkdir -p ".$2"; else mkdir -p ".${2%/*}" && : >>".$2"; fi
  mount --bind -o ro "$1" ".$2"
  shift 2
done

pivot_root . .
PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin
umount -l .
cd /

hostname "$NAME"
ip -batch - <<END
link set lo up
link add eth0 address $MAC type veth peer name $PORT netns /proc/self/fd/3
link set eth0 addrgenmode none
address add $ADDRESS/16 dev eth0
link set eth0 up
END
nsenter --net=/proc/self/fd/3 ip -batch - <<END
link set $PORT addrgenmode none
link set $PORT master switch up
END
exec 3<&-

echo booted
exec env -i "PATH=$PATH" container=runbook-lab setpriv --bounding-set "$DROPPED" sh -ec "$INIT" </dev/null
