# shellcheck shell=sh
# shellcheck disable=SC2154 # The caller sets logs, below and keep.
# Each function is given a file's identity as it was listed, and leaves a file that is another by now.
# It prints "freed NAME", or "left NAME: WHY". NAME is for people, and has no line break.

has_room() {
  counters=$(stat -f -c '%b %f %a %c %d' -- "$logs") || exit
  # shellcheck disable=SC2086 # These are numbers.
  set -- $counters
  [ $((($1 - $2) * 100)) -le $((($1 - $2 + $3) * (below - 1))) ] && [ $((($4 - $5) * 100)) -le $(($4 * (below - 1))) ]
}

# FOLDER FILE IDENTITY. Enters the folder, so that no link that is put on the way later can lead elsewhere.
enter() {
  why="it has changed since it was listed"
  cd -P -- "$1" && [ "$PWD" = "$1" ] && [ "$(stat -c '%d:%i %h' -- "./$2")" = "$3 1" ] && [ ! -L "./$2" ]
} 2>/dev/null

# PATH NAME. Copies the end of a log to memory, as the disk has no room.
save_tail() {
  [ "$keep" -gt 0 ] || return 0
  why="its end could not be saved in /run"
  if [ -z "${tails-}" ]; then
    tails=$(mktemp -d /run/log-tails.XXXXXX) && echo "tails $tails" || return
  fi
  copy=$(printf %s "$2" | tail -c 200 | tr -c 'A-Za-z0-9._-' _)
  [ ! -e "$tails/$copy" ] || copy=$copy.$((copies += 1))
  tail -c "$keep" -- "$1" >"$tails/$copy"
} 2>/dev/null

# NAME PATH IDENTITY LINKS. Empties the very file that was checked, through a descriptor of its own.
empty_path() {
  why="it has changed since it was listed"
  [ "$(stat -L -c '%d:%i %h' -- "$2" 2>/dev/null)" = "$3 $4" ] && {
    [ "$(stat -L -c '%d:%i %h' /proc/self/fd/3)" = "$3 $4" ] && save_tail /proc/self/fd/3 "$1" &&
      why=$(truncate -c -s 0 /proc/self/fd/3 2>&1)
  } 3<"$2"
}

# NAME FOLDER FILE IDENTITY
empty() {
  enter "$2" "$3" "$4" && empty_path "$1" "./$3" "$4" 1
}

# NAME FOLDER FILE IDENTITY [with_tail]
remove() {
  enter "$2" "$3" "$4" && { [ -z "${5-}" ] || save_tail "./$3" "$1"; } && why=$(rm -f -- "./$3" 2>&1)
}

# FUNCTION NAME ARGUMENT...
free() {
  ! has_room || exit 0
  if "$@"; then printf 'freed %s\n' "$2"; else printf 'left %s: %s\n' "$2" "${why##*: }"; fi
}
