# shellcheck shell=sh
# shellcheck disable=SC2154,SC2034 # The variables are shared with protocol.sh and receipts.sh.
# A command's output goes to files, so the command goes on if the link drops. They are in memory while
# it runs, as the disk may fill at any moment, and then move beside the receipt if there is room.

# FILE MARK. Saves a stream up to the mark or the size limit, and drains the rest in the background,
# so that the task is held up neither by endless output nor by a child that it left running.
rb_capture() {
  (
    trap '' XFSZ
    ulimit -f 8200
    # shellcheck disable=SC3045 # It only bounds an endless line; most shells have it.
    ulimit -v 262144
    LC_ALL=C exec sed "/^$2\$/q" >"$1"
  )
  { cat <&4 4<&- >/dev/null 3>&- 9<&- & } 4<&0
}

# Sets rb_output to the start of the files' names: in memory, unless that is itself nearly full.
rb_choose_output() {
  rb_output=$rb_memory/${rb_receipt##*/}
  [ "$rb_output" != "$rb_receipt" ] || return 0
  rb_own "$rb_memory" || { rb_output=$rb_receipt && return; }
  printf %65536s '' >"$rb_output.out" && echo >"$rb_output.err" &&
    true >"$rb_output.out" && true >"$rb_output.err" && return
  rm -f "$rb_output.out" "$rb_output.err"
  rb_output=$rb_receipt
} 2>/dev/null

rb_keep_output() {
  [ "$rb_output" = "$rb_receipt" ] || mv -f "$rb_output.out" "$rb_output.err" "${rb_receipt%/*}" ||
    for rb_stream in out err; do
      [ ! -e "$rb_output.$rb_stream" ] || rm -f "$rb_receipt.$rb_stream"
    done
} 2>/dev/null

# A command starts only if it is on the receipt while the worker still lives. So a receipt without it,
# whose worker has died, proves that it never ran.
rb_note_start() {
  rb_process self && rb_note "started $rb_identity" && kill -0 "${rb_self% *}"
}

# MARK SECONDS SHELL SCRIPT. Runs a command for rb_change.
rb_command() {
  rb_choose_output
  [ -n "$rb_tree" ] || { rb_command_alone "$@"; return; }
  {
    {
      rb_run "$2" "$3" "$4" rb_note_start 2>&1 >&3 3>&-
      rb_note "ended $? $rb_status"
      printf '\n%s\n' "$1" >&3
      printf '\n%s\n' "$1"
    } | rb_capture "$rb_output.err" "$1"
  } 3>&1 2>/dev/null | rb_capture "$rb_output.out" "$1" >/dev/null 2>&1
  rb_keep_output
}

# As rb_command, for a frugal script and in one process, which keeps the lock and its own time limit.
rb_command_alone() {
  rb_clock
  rb_deadline=$((rb_now + 1 + $2 * 100))
  (
    trap '' HUP
    # shellcheck disable=SC2317,SC2329 # The script calls it.
    sleep() { rb_spin; }
    rb_note_start && eval "$4"
  ) >"$rb_output.out" 2>"$rb_output.err"
  rb_code=$? rb_status=ended
  rb_clock
  [ "$rb_now" -lt "$rb_deadline" ] || rb_code=124 rb_status=late
  printf '\n%s\n' "$1" >>"$rb_output.out"
  printf '\n%s\n' "$1" >>"$rb_output.err"
  rb_note "ended $rb_code $rb_status"
  rb_keep_output
}

# Waits a tenth of a second with no process, by watching the clock. Exits at rb_deadline.
rb_spin() {
  rb_clock
  rb_wake=$((rb_now + 10))
  while [ "$rb_now" -lt "$rb_wake" ]; do rb_clock; done
  [ "$rb_now" -lt "$rb_deadline" ] || exit 124
}
