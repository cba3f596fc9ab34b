# shellcheck shell=sh
# Each package manager adds these functions:
#   use_copy [fresh]   has its later calls work in $copy, so that a simulation writes nothing that stays
#   wait_for_lock N    waits up to N seconds for another program to finish
#   offered OPTION...  lists the versions that can be had of the packages in the simulation on its input
#   config_files NAME...  prints "FLAGS DIGEST PATH" for each configuration file

export LC_ALL=C LANGUAGE=C
copy=

make_copy() {
  copy=$(mktemp -d "${TMPDIR:-/var/tmp}/runbook-packages.XXXXXX") || exit
  trap 'rm -rf "$copy"' EXIT
  trap 'exit 143' HUP INT TERM
  # apt downloads as a user of its own.
  chmod 711 "$copy"
}

# FOLDER NAME
copy_folder() {
  if [ -d "$1" ]; then cp -a "$1/." "$copy/$2"; else mkdir "$copy/$2"; fi || exit
}

# ALGORITHM PATH
sum_of() {
  sum=$("$1sum" <"$2") && printf '%s\n' "${sum%% *}"
}

# NAME...: prints the flags, SHA-256 and path of each configuration file. One that is as it was shipped has no sum.
summed_config_files() {
  listed=$(config_files "$@") || return
  printf '%s\n' "$listed" | while read -r flags shipped path; do
    [ -f "$path" ] || continue
    case ${#shipped} in
      32) kind=md5 ;;
      40) kind=sha1 ;;
      128) kind=sha512 ;;
      *) kind=sha256 ;;
    esac
    now=$(sum_of $kind "$path") || exit
    if [ "$now" = "$shipped" ]; then now=; else now=$(sum_of sha256 "$path") || exit; fi
    printf '%s\t%s\t%s\n' "$flags" "$now" "$path"
  done
}

# SUM PATH: prints where the file with this content is now, if it is at PATH or was moved aside from there.
find_edited() {
  for place in "$2" "$2.rpmsave" "$2.dpkg-old"; do
    [ -f "$place" ] || continue
    now=$(sum_of sha256 "$place") || return
    [ "$now" != "$1" ] || { printf '%s\n' "$place" && return; }
  done
  echo
}

# SUM PATH
put_back_edited() {
  place=$(find_edited "$1" "$2") || return
  [ -z "$place" ] || [ "$place" = "$2" ] || mv -f "$place" "$2"
}

# PATH. A file that differs from its package's did not come with it, so it outlives the package's removal.
keep_file() {
  cp -p "$1" "$1.runbook-kept"
}

return_kept_file() {
  ! cmp -s "$1.runbook-kept" "$1.rpmsave" || rm -f "$1.rpmsave"
  if cmp -s "$1.runbook-kept" "$1"; then rm -f "$1.runbook-kept"; else mv -f "$1.runbook-kept" "$1"; fi
}
