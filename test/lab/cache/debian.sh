#!/bin/sh
# debian.sh SYSTEM BASE PACKAGE...: unpacks packages and what they need into ./root, less what the
# entry BASE holds. With BASE "-" the result is itself a base. No maintainer script runs.
apt=$CACHE/apt-$1
base=$2
shift 2

mkdir -p "$apt/lists/partial" debs/partial
if [ "$base" = - ]; then : >status; else cp "$CACHE/$base/status" status; fi
cat >apt.conf <<END
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
#clear DPkg::Pre-Invoke;
#clear DPkg::Post-Invoke;
Dir::State "$apt";
Dir::State::lists "$apt/lists";
Dir::State::status "$PWD/status";
Dir::Cache "$apt";
Dir::Cache::archives "$PWD/debs";
Dir::Log "$apt";
APT::Install-Recommends false;
APT::Sandbox::User root;
Acquire::Languages none;
Acquire::GzipIndexes false;
Debug::NoLocking true;
END
(
  flock 8
  if [ -z "$(find "$apt" -name updated -mmin -720)" ]; then
    # A source that does not answer matters only if a package is then missing.
    apt-get -c apt.conf -qq update || true
  fi
  apt-get -c apt.conf -qq install --download-only "$@" || { rm -f "$apt/updated" && exit 1; }
  [ -n "$(find "$apt" -name updated -mmin -720)" ] || touch "$apt/updated"
) 8>"$apt/lock"

for folder in bin sbin lib lib64; do
  mkdir -p "root/usr/$folder"
  ln -s "usr/$folder" "root/$folder"
done
for deb in debs/*.deb; do
  [ -e "$deb" ] || continue
  dpkg-deb --fsys-tarfile "$deb" >data.tar
  tar -xf data.tar -C root --keep-directory-symlink \
    --exclude=./usr/share/doc --exclude=./usr/share/man --exclude=./usr/share/locale
  { dpkg-deb --field "$deb" && printf 'Status: install ok installed\n\n'; } >>status
done
rm -rf debs data.tar apt.conf

# Nothing starts at boot but what the lab asks for: the stock units set up a kernel, which hosts share.
rm -rf root/usr/lib/systemd/system/*.wants root/usr/lib/systemd/system-generators

while read -r name program; do
  [ ! -e "root$program" ] && [ ! -L "root$program" ] || ln -sf "$program" "root/usr/bin/$name"
done <<END
awk /usr/bin/mawk
which /usr/bin/which.debianutils
csh /usr/bin/tcsh
nc /usr/bin/nc.openbsd
iptables /usr/sbin/iptables-nft
iptables-save /usr/sbin/iptables-nft-save
iptables-restore /usr/sbin/iptables-nft-restore
END

# Without byte code every host would compile Python's modules for itself, and be slow and dirty.
if [ "$base" = - ]; then system=$PWD/root; else system=$CACHE/$base/root; fi
mkdir -p "$system/mnt"
mount --bind root "$system/mnt"
for folder in root/usr/lib/python3*; do
  [ ! -d "$folder" ] || chroot "$system" /usr/bin/python3 -m compileall -qq -s /mnt -p / "/mnt${folder#root}" || true
done
