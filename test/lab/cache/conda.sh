#!/bin/sh
# conda.sh BASE SPEC...: one conda-forge environment as a layer in ./root. Its programs are linked
# into /usr/local/bin, but for those that would hide the base's own.
base=$CACHE/$1/root
shift
prefix=/opt/conda/$(basename "$PWD" .part)
mkdir -p root/usr/local/bin "$CACHE/mamba"
HOME=$CACHE/mamba XDG_CACHE_HOME=$CACHE/mamba MAMBA_ROOT_PREFIX=$CACHE/mamba flock "$CACHE/mamba/lock" \
  micromamba create --quiet --yes --override-channels --channel conda-forge \
  --prefix "$PWD/root$prefix" --relocate-prefix "$prefix" "$@"
for program in "root$prefix"/bin/*; do
  name=${program##*/}
  [ -e "$base/usr/bin/$name" ] || [ -L "$base/usr/bin/$name" ] || [ -e "$base/usr/sbin/$name" ] ||
    ln -s "$prefix/bin/$name" root/usr/local/bin/
done
