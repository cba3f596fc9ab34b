# shellcheck shell=sh
files /etc/os-release /etc/debian_version /etc/redhat-release /etc/centos-release /etc/oracle-release /etc/alpine-release \
  /etc/lsb-release /etc/resolv.conf /etc/machine-id /var/lib/dbus/machine-id /etc/ssh/ssh_host_*_key.pub \
  /etc/iscsi/initiatorname.iscsi /etc/nvme/hostnqn /etc/selinux/config /sys/fs/selinux/enforce /sys/fs/selinux/policyvers \
  /proc/cmdline /proc/loadavg /proc/sys/crypto/fips_enabled /proc/sys/kernel/version
present /sys/kernel/security/apparmor /run/ostree-booted /run/systemd/system /usr/bin/apt-get /usr/bin/zypper /usr/bin/dnf \
  /usr/bin/microdnf /usr/bin/yum /usr/bin/pacman /sbin/apk /usr/bin/emerge
links /usr/bin/dnf /usr/bin/microdnf
section lsb
briefly lsb_release -a
section systemd
systemctl --version
section machine
uname -m
section bits
getconf LONG_BIT
section ids
id -ru && id -u && id -rg
section account
briefly getent passwd "$(id -u)" || grep "^[^:]*:[^:]*:$(id -u):" /etc/passwd
section roots
stat -L -c %d:%i / /proc/1/root/.
