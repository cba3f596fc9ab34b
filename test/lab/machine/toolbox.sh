#!/bin/sh
# toolbox.sh CACHE LAYERS CHECKOUT PROGRAM ARG...: runs a program from the cache on the machine's own
# network, with the checkout, /tmp and the working folder in place. Needs a mount namespace of its own.
set -eu
here=$PWD checkout=$3
cd "$1"
mkdir -p toolbox
mount -t tmpfs toolbox toolbox
mkdir toolbox/upper toolbox/work toolbox/root
mount -t overlay -o "lowerdir=$2,upperdir=toolbox/upper,workdir=toolbox/work" overlay toolbox/root
shift 3
printf '127.0.0.1 localhost %s\n' "$(uname -n)" >toolbox/root/etc/hosts
for folder in /proc /sys /dev /tmp "${TMPDIR:-/tmp}" "$checkout" "$here"; do
  [ "$folder" != / ] || continue
  mkdir -p "toolbox/root$folder"
  mount --rbind "$folder" "toolbox/root$folder"
done
exec chroot toolbox/root /usr/bin/env --chdir "$here" HOME=/root LC_ALL=C.UTF-8 \
  PATH=/usr/local/bin:/usr/sbin:/usr/bin "$@"
