#!/bin/sh
# fill.sh NAME SCRIPT ARG...: makes one cache entry. It appears whole or not at all.
set -eu
name=$1
shift
cd "$CACHE"
mkdir -p locks
exec 9>"locks/$name"
flock 9
[ ! -e "$name" ] || exit 0
umask 022
rm -rf "$name.part"
mkdir "$name.part"
# What the script mounts stays in its own namespace, out of reach of the `rm` above.
(cd "$name.part" && unshare --mount sh -eu "$@")
mv "$name.part" "$name"
