# shellcheck shell=sh
# shellcheck disable=SC2154,SC2034 # The variables are shared with protocol.sh.
# On a host that is out of processes, `kill` is the cure. So all that leads up to it, from the greeting to
# its receipt, is frugal: it can do with one process at a time beside the shell, and then has no watchdog.

# Says that this request is frugal.
rb_be_frugal() {
  rb_frugal=1
}

# SECONDS WORK... In place of rb_bounded, after a refusal. The shell keeps the time limit itself.
rb_make_do() {
  [ -n "$rb_frugal" ] && rb_have_processes 1 || return
  rb_status=ended rb_left=$1
  shift
  (exec 7<&- 9<&- && "$@") &
  rb_child=$!
  rb_outwait "$rb_child" "$rb_left" && return "$rb_code"
  kill -KILL "$rb_child"
  rb_outwait "$rb_child" 1
  rb_status=hung
  return 124
}

# PID SECONDS. Sets rb_code to that of a child, or fails if it runs for longer. `wait` has no time limit,
# and `sleep` takes a process, so this watches the clock.
rb_outwait() {
  rb_clock
  rb_deadline=$((rb_now + 1 + $2 * 100))
  while rb_process "$1" && [ "$rb_parent" = $$ ]; do
    rb_clock
    [ "$rb_now" -lt "$rb_deadline" ] || return
  done
  wait "$1" 2>/dev/null
  rb_code=$?
}

# SECONDS SCRIPT. In place of rb_exec.
rb_exec_frugally() {
  rb_make_do "$1" eval "$2"
  rb_code=$?
  [ "$rb_status" != hung ] || rb_status=late
  return "$rb_code"
}

# WORK... In place of rb_supervised. The shell itself writes the receipt, once its folder has answered.
rb_change_frugally() {
  rb_clock
  rb_make_do "$rb_answer_seconds" test ! -e "${rb_receipts:-$rb_memory}/none-$rb_now" && "$@"
}
