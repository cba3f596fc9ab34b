#!/bin/sh
# state.sh: prints the packages with their marks, the signing keys, the repositories, and the packages' files.
cd / || exit
if [ -s var/lib/dpkg/status ]; then
  # shellcheck disable=SC2016
  dpkg-query -W -f 'deb ${Package} ${Version} ${Status}\n' | grep -v not-installed
  apt-mark -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= showauto | sed 's/^/automatic in apt: /'
fi
if command -v rpm >/dev/null; then
  rpm -qa --qf 'rpm %{NAME} %{VERSION}\n' | sort
  for name in $(rpm -qa --qf '%{NAME}\n' | sort -u); do
    grep -sx "$name" var/lib/zypp/AutoInstalled | sed 's/^/automatic in zypper: /'
  done
fi
[ ! -e var/lib/dnf/history.sqlite ] ||
  dnf -q --disablerepo='*' repoquery --installed --qf '%{name} %{reason}' | sed -n 's/\(.*\) .*dependency$/automatic in dnf: \1/p'
for file in etc/demo.conf etc/demo.conf.[0-9]* etc/demo.conf.rpmsave etc/demo.conf.runbook-kept etc/apt/sources.list etc/apt/sources.list.d/* etc/zypp/repos.d/* etc/yum.repos.d/*; do
  [ ! -f "$file" ] || printf '%s %s\n' "$(stat -c '%n %a' "$file")" "$(tr '\n' '|' <"$file")"
done
for file in etc/apt/trusted.gpg etc/apt/trusted.gpg.d/* etc/apt/keyrings/*; do
  case $file in *~) continue ;; esac
  [ ! -s "$file" ] || echo "$file $(gpg --homedir /srv/gnupg --show-keys --with-colons "$file" | grep ^pub | cut -d: -f5 | xargs)"
done
find opt/demo* opt/core opt/tool opt/extra opt/successor opt/orphan opt/single opt/fails-* opt/waits -type f 2>/dev/null | sort
