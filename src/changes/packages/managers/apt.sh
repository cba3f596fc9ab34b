# shellcheck shell=sh disable=SC2154

export DEBIAN_FRONTEND=noninteractive DEBIAN_PRIORITY=critical

# NAME KEY: sets the variable to one of apt's folders.
apt_folder() {
  eval "$(apt-config shell "$1" "$2/d")"
}

use_copy() {
  make_copy
  cat >"$copy/apt.conf" <<END
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
Dir::Cache::pkgcache "$copy/pkgcache.bin";
Dir::Cache::srcpkgcache "$copy/srcpkgcache.bin";
Dir::Log::Planner "";
END
  [ "$1" = fresh ] || return 0
  apt_folder lists Dir::State::lists
  copy_folder "$lists" lists
  echo "Dir::State::lists \"$copy/lists\";" >>"$copy/apt.conf"
}

# PROGRAM ARG... Without Pattern-Only, a name that no package has would be tried as a regular expression.
apt_tool() {
  program=$1
  shift
  "$program" ${copy:+-c "$copy/apt.conf"} -o APT::Cmd::Pattern-Only=true "$@"
}

# apt refuses to run after dpkg was killed, until dpkg has taken in its own journal, as any write makes it do.
wait_for_lock() {
  apt-get -o "DPkg::Lock::Timeout=$1" check >/dev/null 2>&1 || dpkg --set-selections </dev/null >/dev/null 2>&1
}

# TRIES LONGEST_DELAY. apt-get exits with 0 when it could not reach a repository.
update_lists() {
  tries=$1 delay=1
  while :; do
    said=$(apt_tool apt-get -q update 2>&1) && ! printf '%s\n' "$said" | grep -Eq '^W: (Failed to fetch|Some index)' && return
    tries=$((tries - 1))
    [ "$tries" -gt 0 ] || break
    sleep $((delay < $2 ? delay : $2))
    delay=$((delay * 2))
  done
  printf '%s\n' "$said" | grep '^[EW]: ' >&2
  return 100
}

# Prints when the lists last changed, in seconds since the epoch.
lists_time() {
  apt_folder lists Dir::State::lists
  stat -c %Y /var/lib/apt/periodic/update-success-stamp 2>/dev/null || stat -c %Y "$lists" 2>/dev/null || echo 0
}

cached_files() {
  apt_folder archives Dir::Cache::archives
  for file in "$archives"*.deb; do printf '%s\n' "$file"; done
}

offered() {
  names=$(sed -En 's/^(Inst|Remv|Purg) ([^ ]*).*/\2/p')
  # shellcheck disable=SC2086
  [ -z "$names" ] || { apt_tool apt-cache madison $names && cached_files; }
}

config_files() {
  # shellcheck disable=SC2016
  listed=$(dpkg-query -W -f '${Conffiles}\n' -- "$@") || return
  printf '%s\n' "$listed" | sed -En 's/^ (.*) ([0-9a-f]{32})( [a-z-]+)*$/c \2 \1/p'
}
