#!/bin/sh
# keeper.sh CACHE BASE MEMORY DISKS: owns all that a lab has on the machine, and removes it when its
# input closes, which happens however the lab's owner ends. It runs in mount and network namespaces of
# its own: the first holds the hosts' disks, the second is the switch.
set -eu
cache=$1 base=$2 memory=$3 disks=$4

unified=$(awk '$3 == "cgroup2" { print $2; exit }' /proc/mounts)
[ -n "$unified" ] || { echo "no cgroup2 file system is mounted" >&2 && exit 1; }
# Under cgroup v1 the cap sits below the owner's own group, so that limits on the owner hold for the lab.
memory_v1=$(awk '$3 == "cgroup" && $4 ~ /(^|,)memory(,|$)/ { print $2; exit }' /proc/mounts)
own=$(awk -F: '$2 == "memory" { print $3 }' /proc/self/cgroup)
[ ! -d "$memory_v1$own" ] || memory_v1=$memory_v1$own
# A process ID means something only within its namespace.
family=runbook-lab-$(stat -Lc %i /proc/self/ns/pid)

remove() {
  tries=0
  capped=$(cat "$cache/labs/$1/capped" 2>/dev/null) || true
  while [ -d "$unified/$1" ] || [ -d "$capped" ]; do
    [ $((tries += 1)) -le 600 ] || return 0
    { echo 1 >"$unified/$1/cgroup.kill"; } 2>/dev/null || true
    find "$unified/$1" ${capped:+"$capped"} -depth -type d -exec rmdir {} + 2>/dev/null || sleep 0.05
  done
  umount -l "$cache/labs/$1/state" 2>/dev/null || true
  rm -rf "${cache:?}/labs/$1"
}

# Labs whose keeper was itself killed.
for folder in "$cache/labs/$family"-*; do
  [ ! -d "$folder" ] || [ -d "/proc/${folder##*-}" ] || remove "${folder##*/}"
done

name=$family-$$
remove "$name"
trap 'cd /; remove "$name"' EXIT
trap exit HUP INT TERM PIPE
state=$cache/labs/$name/state
mkdir -p "$state"
mkdir "$unified/$name"
[ -e "$unified/$name/cgroup.kill" ] || { echo "the lab needs Linux 5.14 or later" >&2 && exit 1; }
capped=
if [ -n "$memory_v1" ]; then
  capped=$memory_v1/$name
  echo "$capped" >"$cache/labs/$name/capped"
  mkdir "$capped"
  echo "$memory" >"$capped/memory.limit_in_bytes"
elif [ -e "$unified/$name/memory.max" ]; then
  echo "$memory" >"$unified/$name/memory.max"
else
  echo "cannot cap the lab's memory: $unified/cgroup.subtree_control does not list memory" >&2
  exit 1
fi

[ "$disks" = disk ] || mount -t tmpfs -o "size=$memory,mode=755" lab "$state"
printf 'link add switch type bridge\nlink set switch addrgenmode none\nlink set switch up\n' |
  chroot "$cache/$base/root" /bin/ip -batch -

printf '%s\n' "$state" "$unified/$name" "$capped" ready
read -r _ || true
