#!/bin/sh
# A stand-in for what modprobe, rmmod and lsmod ask of the kernel, since the lab can load no module. The real
# kmod still resolves names. A loaded module is a line in `loaded`, and its parameter `size` a file in /sys/module
# if a test has mounted a tmpfs there.
state=/opt/kernel/loaded

has_parameters() { grep -q ' /sys/module ' /proc/mounts; }

remove() {
  grep -q "^$1 " $state || { echo "Module $1 is not currently loaded" >&2 && return 1; }
  if [ "$1" = helper ] && grep -q '^demo_' $state; then echo "Module $1 is in use" >&2 && return 1; fi
  rest=$(grep -v "^$1 " $state)
  printf %s "${rest:+$rest
}" >$state
  ! has_parameters || rm -rf "/sys/module/$1"
}

insert() {
  ! grep -q "^$1 " $state || return 0
  echo "$1 16384 0" >>$state
  has_parameters || return 0
  mkdir -p "/sys/module/$1/parameters"
  echo "${2#size=}" >"/sys/module/$1/parameters/size"
}

case "${0##*/} $1" in
'lsmod ') echo 'Module Size Used by' && cat $state ;;
'rmmod --') remove "$2" ;;
'modprobe --show-depends') exec /usr/sbin/modprobe "$@" ;;
'modprobe -r')
  for name; do :; done
  remove "$(echo "$name" | tr - _)" && { remove helper 2>/dev/null || :; }
  ;;
*)
  [ "$1" != -- ] || shift
  steps=$(/usr/sbin/modprobe --show-depends -- "$1") || exit
  for name in $(echo "$steps" | sed -n 's|^insmod .*/\(.*\)\.ko.*|\1|p' | tr - _); do insert "$name" "${2:-size=1}"; done
  ;;
esac
