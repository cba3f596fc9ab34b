#!/bin/sh
# system.sh BASE KEYS: the configuration that installing the base's packages would have made, as a
# layer in ./root, and KEYS host keys in ./keys.
set -eu
base=$CACHE/$1/root
mkdir -p keys root/etc/pam.d root/etc/ssh/sshd_config.d root/etc/systemd/system root/usr/local/bin \
  root/usr/local/sbin root/opt root/srv root/home root/var/mail
mkdir -m 700 root/root root/root/.ssh
cd root/etc

cp "$base/usr/share/base-passwd/passwd.master" passwd
cp "$base/usr/share/base-passwd/group.master" group
id=101
for user in sshd haproxy dnsmasq messagebus crontab systemd-journal; do
  echo "$user:*:$id:$id::/nonexistent:/usr/sbin/nologin" >>passwd
  echo "$user:*:$id:" >>group
  id=$((id + 1))
done
sed 's/:.*/:*:19000:0:99999:7:::/' passwd >shadow
chmod 640 shadow
sed -i 's/:\*:/:x:/' passwd
cp "$base/usr/share/base-files/profile" profile
ln -s ../proc/self/mounts mtab
ln -s /usr/share/zoneinfo/Etc/UTC localtime
ln -s /run ../var/run
ln -s /run/lock ../var/lock
printf '%s: files\n' passwd group shadow services protocols >nsswitch.conf
echo 'hosts: files dns' >>nsswitch.conf
echo 'nameserver 127.0.0.1' >resolv.conf
printf '/bin/%s\n' sh bash dash >shells
: >environment
for stack in auth account password session; do echo "$stack required pam_unix.so" >"pam.d/common-$stack"; done
cp pam.d/common-session pam.d/common-session-noninteractive

cat >ssh/sshd_config <<END
Include /etc/ssh/sshd_config.d/*.conf
HostKey /etc/ssh/ssh_host_ed25519_key
KbdInteractiveAuthentication no
PrintMotd no
Subsystem sftp /usr/lib/openssh/sftp-server
END

cat >systemd/journald.conf <<END
[Journal]
Storage=volatile
RuntimeMaxUse=16M
ReadKMsg=no
Audit=no
END
cat >systemd/system/multi-user.target <<END
[Unit]
Description=Lab host
Wants=basic.target timers.target systemd-journald.service ssh.service
After=basic.target
AllowIsolate=yes
END
printf '[Unit]\nDescription=Nothing to set up\nDefaultDependencies=no\n' |
  tee systemd/system/sysinit.target >systemd/system/basic.target
ln -s multi-user.target systemd/system/default.target
ln -s /usr/lib/systemd/system/ssh.service systemd/system/sshd.service
cd ../..

mount --bind . "$base/mnt"
mount --bind /dev "$base/dev"
mount -t overlay -o "lowerdir=root/etc:../$1/root/etc" overlay "$base/etc"
# shellcheck disable=SC2016
chroot "$base" /bin/sh -ec '
  cd /mnt
  /sbin/ldconfig -X -C /mnt/root/etc/ld.so.cache
  ssh-keygen -q -t rsa -N "" -C lab -f root/root/.ssh/id_rsa
  cp root/root/.ssh/id_rsa.pub root/root/.ssh/authorized_keys
  for index in $(seq 0 "$1"); do ssh-keygen -q -t ed25519 -N "" -C "" -f "keys/$index"; done' sh "$2"
