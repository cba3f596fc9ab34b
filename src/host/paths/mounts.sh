# shellcheck shell=sh
# shellcheck disable=SC2154,SC2034 # The variables are shared with the other scripts.
# Where a path is among the mounts. Device numbers cannot tell, as a bind mount has its source's.

rb_newline='
'

# FOLDER. Whether there is nothing to resolve in it, which spares a process.
rb_is_plain_folder() {
  case $1/ in [!/]* | *//* | */./* | */../*) return 1 ;; esac
  while [ -n "$1" ]; do
    [ -d "$1" ] && [ ! -L "$1" ] || return
    set -- "${1%/*}"
  done
}

# PATH. Sets rb_real to the path with the links above it resolved, and rb_spelled to that as the kernel's
# list of mounts spells it.
rb_resolve() {
  case $1 in */. | */..) set -- "$1/" ;; esac
  rb_real=${1%/*}
  if ! rb_is_plain_folder "$rb_real"; then
    rb_real=$(cd -P -- "$rb_real/" && printf %s. "$PWD") || return
    rb_real=${rb_real%.}
  fi
  rb_real=${rb_real%/}/${1##*/}
  rb_real=${rb_real%/}
  rb_rest='' rb_spelled=$rb_real
  case $rb_real in *[!/.A-Za-z0-9_-]*) rb_rest=$rb_real rb_spelled='' ;; esac
  while [ -n "$rb_rest" ]; do
    rb_letter=${rb_rest%"${rb_rest#?}"} rb_rest=${rb_rest#?}
    case $rb_letter in
    " ") rb_letter='\040' ;;
    "	") rb_letter='\011' ;;
    "$rb_newline") rb_letter='\012' ;;
    \\) rb_letter='\134' ;;
    esac
    rb_spelled=$rb_spelled$rb_letter
  done
}

rb_read_mounts() {
  rb_mounts=$(cut -d ' ' -f 5 /proc/self/mountinfo) && [ -n "$rb_mounts" ]
}

# PATH. After rb_read_mounts, sets rb_inner to a mount at or below the path, and rb_outer to the one that holds it.
rb_find_mounts() {
  rb_resolve "$1" || return
  rb_inner='' rb_outer=''
  set -f
  for rb_point in $rb_mounts; do
    case $rb_point/ in "$rb_spelled"/*) rb_inner=${rb_inner:-$rb_point} ;; esac
    case $rb_spelled in "${rb_point%/}"/*) [ ${#rb_point} -lt ${#rb_outer} ] || rb_outer=$rb_point ;; esac
  done
  set +f
}

# PATH. Fails, and prints the mount, if the path is a mount point or holds one.
rb_has_no_mount() {
  rb_read_mounts && rb_find_mounts "$1" || return
  [ -n "$rb_inner" ] || return 0
  rb_status=mounted
  printf %s "$rb_inner"
  return 1
}

# FROM TO. After rb_read_mounts, whether a rename can take the one to the other. Sets rb_born to when
# FROM was made.
rb_same_disk() {
  rb_find_mounts "$2" && set -- "$1" "$2" "$rb_outer" && rb_find_mounts "$1" && [ "$rb_outer" = "$3" ] &&
    rb_line=$(stat -c '%d %.9W' -- "${1%/*}/" "${2%/*}/" "$1") || return
  # shellcheck disable=SC2086 # Three pairs of numbers.
  set -- $rb_line
  rb_born=$6
  [ "$1" = "$3" ]
}

# PATH... Deletes copies and backups of runbook's own, but nothing that holds a mount.
rb_erase() {
  rb_kept=0
  for rb_erased; do
    [ -e "$rb_erased" ] || [ -L "$rb_erased" ] || continue
    rb_has_no_mount "$rb_erased" && {
      rm -rf --one-file-system -- "$rb_erased" 2>/dev/null || {
        # A tree may have folders that their owner cannot write to.
        find "$rb_erased" -xdev -type d -exec chmod u+rwx {} ';' 2>/dev/null
        rm -rf --one-file-system -- "$rb_erased"
      }
    } && continue
    rb_kept=1
    [ -z "$rb_inner" ] || printf '%s\n' "$rb_erased holds the mount $rb_inner" >&2
  done >/dev/null
  return $rb_kept
}
