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

sum_of() {
  [ -f "$2" ] && "$1sum" <"$2" | cut -d' ' -f1
}

# NAME...: prints the flags, SHA-256 and path of each configuration file that is not as it was shipped.
edited_files() {
  config_files "$@" | while read -r flags shipped path; do
    case ${#shipped} in
    32) kind=md5 ;;
    40) kind=sha1 ;;
    128) kind=sha512 ;;
    *) kind=sha256 ;;
    esac
    [ ! -f "$path" ] || [ "$(sum_of $kind "$path")" = "$shipped" ] ||
      printf '%s\t%s\t%s\n' "$flags" "$(sum_of sha256 "$path")" "$path"
  done
}

# SUM PATH: prints where the file with this content is now, if it is at PATH or was moved aside from there.
find_edited() {
  for place in "$2" "$2.rpmsave" "$2.dpkg-old"; do
    [ "$(sum_of sha256 "$place")" != "$1" ] || { printf '%s\n' "$place" && return; }
  done
  echo
}

# PATH NAME...: prints PATH if a file is there that none of these packages has shipped.
if_not_shipped() {
  file=$1 && shift
  [ -f "$file" ] || return 0
  if [ $# -eq 0 ] || edited_files "$@" | cut -f3- | grep -qxF -- "$file" ||
    ! config_files "$@" | cut -d' ' -f3- | grep -qxF -- "$file"; then
    printf '%s\n' "$file"
  fi
}

# SUM PATH
put_back_edited() {
  place=$(find_edited "$1" "$2")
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
