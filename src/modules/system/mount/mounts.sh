# shellcheck shell=sh
# These read the kernel's table and never look into a mount, whose server may be dead.

# POINT, as the table spells it. Counts the mounts there, and sets the fields of the top one.
# An automount is only the place for one.
find_mount() {
  count=0 source='' options=''
  while read -r _ _ _ _ point flags rest; do
    case $point in "$1" | "$1"//deleted | "$1"'\040(deleted)') ;; *) continue ;; esac
    rest=" $rest" && rest=${rest#* - }
    [ "${rest%% *}" != autofs ] || continue
    count=$((count + 1)) rest=${rest#* }
    source=${rest%% *} options="$flags ${rest#* }"
  done </proc/self/mountinfo
}

# POINT [SOURCE [OPTIONS]], as the table spells them. A mount with another source or other options is told apart.
show_mount() {
  find_mount "$1" || return
  case $count in
  0) echo unmounted ;;
  1)
    if [ "${2:-$source}" != "$source" ]; then
      printf 'mounted from %s\n' "$source"
    elif [ "${3:-$options}" != "$options" ]; then
      printf 'mounted with the options %s\n' "$options"
    else
      echo mounted
    fi
    ;;
  *) echo "mounted $count times" ;;
  esac
}

# POINT STATE. Not even a forced rollback mounts on top of somebody's mount.
expect_state() {
  [ "$(show_mount "$1")" != "$2" ] || return 0
  echo 'something else is mounted there; unmount it, and roll back again' >&2
  return 1
}

# PATH. A file system in memory would take with it the files that others have put there.
expect_empty() {
  files=$(ls -A -- "$1") || return
  [ -n "$files" ] || return 0
  printf '%s is in memory, and holds files that an unmount would lose; move them, and roll back again\n' "$1" >&2
  return 1
}

# POINT WORD with|without. A mount is read-only if it or its whole file system is.
expect_flag() {
  find_mount "$1" || return
  case ,${options%% *},${options#* }, in *,"$2",*) found=with ;; *) found=without ;; esac
  [ "$found" != "$3" ] || return 0
  printf 'mount reported success, but it is still mounted %s %s (%s); unmount it and mount it again\n' "$found" "$2" "${options%% *}" >&2
  return 1
}

# PATH OPTION FORMAT VALUE, for the top folder of a tmpfs.
expect_root() {
  [ "$(stat -c "$3" -- "$1")" != "$4" ] || return 0
  printf 'a remount does not change the %s of a tmpfs; set it on %s with the file module first\n' "$2" "$1" >&2
  return 1
}
