# shellcheck shell=sh disable=SC2154

# With "bare", there is no cache of the repositories.
use_copy() {
  make_copy
  mkdir -m 700 "$copy/own"
  copy_folder /var/lib/dnf own/state
  [ "$1" = bare ] || copy_folder /var/cache/dnf own/cache
}

run_dnf() {
  case $(readlink -f "$(command -v dnf)") in
  *dnf5) echo "dnf 5 is not supported: use command, with an undo" >&2 && return 1 ;;
  esac
  dnf --color=never ${copy:+"--setopt=cachedir=$copy/own/cache" "--setopt=persistdir=$copy/own/state" "--setopt=logdir=$copy/own"} "$@"
}

wait_for_lock() {
  left=$1
  while [ "$left" -gt 0 ] && holder=$(cat /var/lib/dnf/rpmdb_lock.pid 2>/dev/null) && [ -d "/proc/${holder:-none}" ]; do
    sleep 1
    left=$((left - 1))
  done
}

offered() {
  names=$(sed -En '/^Installing/,/^[^ ]/{/^ [^ ]/d;}; s/^ +replacing +([^ ]*)\..*/\1/p; s/^ ([^ ]+).*/\1/p' | grep -vx Package)
  # shellcheck disable=SC2086
  [ -z "$names" ] || run_dnf -q -y "$@" repoquery --qf '%{name} %{arch} %{evr}' $names
}
