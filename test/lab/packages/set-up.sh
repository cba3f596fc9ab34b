#!/bin/sh
# set-up.sh [serve]: has this host's package managers use the repositories below /srv/packages, which it serves itself.
# "serve" only starts the server again, as after a restart.
set -eu
setsid -f python3 -B -m http.server --directory /srv/packages --bind 127.0.0.1 8070 >/dev/null 2>&1
until curl -sf http://127.0.0.1:8070/ >/dev/null; do sleep 0.05; done
[ "${1:-}" != serve ] || exit 0

mkdir -p /etc/yum.repos.d /etc/dnf/vars /etc/zypp/repos.d /etc/rpm /var/lib/zypp /srv/packages
mkdir -m 700 /srv/gnupg
gpg --homedir /srv/gnupg --list-keys 2>/dev/null
cd /srv/packages

if command -v apt-get >/dev/null; then
  repositories.sh deb /srv/packages/deb
  : >/var/lib/dpkg/status
  # No package owns /opt here, so dpkg would remove it once it is empty.
  : >/opt/keep
fi
if command -v rpm >/dev/null; then
  # Debian's rpm keeps its database in the home folder, and zypper would use another.
  echo '%_dbpath /var/lib/rpm' >/etc/rpm/macros
  rpm --initdb
  repositories.sh rpm /srv/packages/rpm 2>/dev/null
  # zypper fails on a database that it has left empty, which no real host has.
  rpm -i --justdb rpm/loose/base-* 2>/dev/null
  : >/var/lib/zypp/AutoInstalled
  echo 9 >/etc/dnf/vars/releasever
  printf '[main]\nmultiversion = core\n' >/etc/zypp/zypp.conf
  printf '[main]\ninstallonlypkgs=core\n' >/etc/dnf/dnf.conf
fi

URL=http://127.0.0.1:8070
if [ -d deb ]; then
  echo "deb [trusted=yes] $URL/deb/repo ./" >/etc/apt/sources.list
  apt-get -qq update
fi
printf '[lab]\nenabled=1\nautorefresh=1\nbaseurl=%s\ngpgcheck=0\n' $URL/rpm/repo |
  tee /etc/zypp/repos.d/lab.repo >/etc/yum.repos.d/lab.repo

cd /
find etc/apt etc/zypp etc/yum.repos.d var/lib/apt var/lib/dpkg var/lib/rpm var/lib/zypp srv/packages -maxdepth 0 2>/dev/null |
  tar -cf /srv/pristine.tar -T -
