# shellcheck shell=sh
# Reads disks without touching a mount that was not asked about, as any other may hang.
export LC_ALL=C

# NAME. Prints where a program is. Busybox would prefer its own, which lacks the options.
place_of() (
  IFS=:
  for folder in $PATH; do
    [ ! -x "$folder/$1" ] || { echo "$folder/$1" && exit; }
  done
  echo "there is no $1" >&2
  exit 127
)

# PATH... Prints each, then its real path and its disk's counters if it exists, with a NUL after each of the three.
measure() {
  for path; do
    printf '%s\0' "$path"
    if [ ! -e "$path" ]; then
      printf '\0\0'
    else
      cd -P -- "$path" && counters=$(stat -f -c '%S %b %f %a %c %d' .) || return
      printf '%s\0%s\0' "$PWD" "$counters"
    fi
  done
}

# FOLDER SKIPPED... Prints the folder's other entries. find and du would look at a mount point before they
# passed over it, and a pattern only reads the names.
entries() {
  parent=${1%/}
  shift
  for entry in "$parent"/* "$parent"/.[!.]* "$parent"/..?*; do
    for skipped; do
      [ "$entry" != "$skipped" ] || continue 2
    done
    printf '%s\0' "$entry"
  done
}

# Prints where GNU's find is. The errors of a search are dropped, so another find would seem to find nothing.
gnu_find() {
  place=$(place_of find) && "$place" / -maxdepth 0 -printf '' && echo "$place"
}

# PATTERN [PATTERN]. Prints the descriptors whose paths fit either. It reads only the links.
descriptors() {
  find=$(gnu_find) || return
  # The processes may be too many for one command line. find fails for each that ends meanwhile, which is 123 of xargs.
  # shellcheck disable=SC2016 # The inner shell expands these.
  printf '%s\0' /proc/[0-9]*/fd |
    one=$1 other=${2-$1} xargs -0 sh -c 'exec "$0" "$@" -mindepth 1 -maxdepth 1 \( -lname "$one" -o -lname "$other" \) -printf "%p %l\0"' "$find" 2>/dev/null
  set -- $?
  [ "$1" = 123 ] || return "$1"
}

# PID FD DEVICE. Describes an open file, if it is on that device. A process with mounts of its own may have
# opened it through one of those, or have been handed it from outside.
describe_open() {
  while read -r key id; do
    [ "$key" != mnt_id: ] || break
  done <"/proc/$1/fdinfo/$2" || return 0
  if [ "$1 $id" != "${asked-}" ]; then
    asked="$1 $id" device=$(grep -h "^$id " /proc/self/mountinfo "/proc/$1/mountinfo" | head -n 1 | cut -d ' ' -f 3)
  fi
  [ "$device" = "$3" ] && [ -f "/proc/$1/fd/$2" ] && file=$(stat -L -c '%d:%i %h %b' "/proc/$1/fd/$2") || return 0
  unit=-
  while read -r group; do
    case $group in *.service) unit=${group##*/} ;; esac
  done <"/proc/$1/cgroup"
  read -r program <"/proc/$1/comm"
  printf '%s\0' "$1 $2 $file $unit $program"
} 2>/dev/null

# PATH. Whether a file ends in text. A database's write-ahead log may be named like any other log.
is_text() {
  [ -f "$1" ] && [ "$(tail -c 1024 -- "$1" | tr -d '\11-\15\33\40-\377' | wc -c)" -lt 8 ]
} 2>/dev/null
