# shellcheck shell=sh
# shellcheck disable=SC2154,SC2034 # The variables are shared with protocol.sh.
# A shell's watchdog is one background process that keeps two deadlines: that of the running task or
# request and, while there is none, that of the shell's next heartbeat. It outlives a shell that is killed
# during a task. Deadlines reach it through a pipe, so setting one starts no process and writes no file.
# All times are in hundredths of a second since boot.

rb_watchdog=
# From TERM to KILL.
rb_grace=200
# How often the watchdog checks that it is still needed.
rb_interval=500
# Where `sleep` is looked for. A folder of PATH may be on a mount that hangs.
rb_safe_path=/usr/bin:/bin:$PATH

# Sets rb_now.
rb_clock() {
  read -r rb_now _ </proc/uptime
  # The leading 1 keeps a fraction such as 08 from being read as octal.
  rb_now=$((${rb_now%.*} * 100 + 1${rb_now#*.} - 100))
}

rb_pause() {
  PATH=$rb_safe_path sleep 0.1
}

# Starts the watchdog unless it is running. In both processes, descriptor 7 is the pipe's reading end.
rb_start_watchdog() {
  # shellcheck disable=SC3013 # dash, bash and busybox all have -ef.
  [ ! "/proc/$rb_watchdog/fd/7" -ef /proc/self/fd/7 ] || return 0
  # A shell that cannot fork ends, and frugal requests need what room is left.
  rb_have_processes "$rb_read_processes" || return
  # The substitution returns once the watchdog has closed its output, and by then it has its pipe.
  rb_watchdog=$(
    : | rb_watch &
    echo $!
  )
  rb_idle_deadline=0
  command exec 7<"/proc/$rb_watchdog/fd/7"
}

# LINE. The pipe is open for writing only this long: see rb_read_deadlines.
rb_tell_watchdog() {
  [ -z "$rb_watchdog" ] || echo "$1" >/proc/self/fd/7
}

# SECONDS. Sets rb_deadline. Fails if there is no watchdog to keep it.
rb_new_deadline() {
  [ -n "$rb_tree" ] || rb_start_watchdog || return
  rb_clock
  # The clock rounds down, and a deadline must not come early.
  rb_deadline=$((rb_now + 1 + $1 * 100))
}

# TARGET. Has TARGET, a PID or a negated group, sent TERM at rb_deadline and then KILL.
# +PID is a tree of processes: see bounded.sh.
rb_end_at_deadline() {
  rb_tell_watchdog "$rb_deadline $1 $rb_tree $rb_tree_record"
}

# PID. As rb_end_at_deadline, for a group that the shell's own child leads. This deadline need not be
# cleared, and each message wakes the watchdog, which costs about as much as a fork.
rb_end_child_at_deadline() {
  rb_tell_watchdog "$rb_deadline -$1 child"
}

# After a task, the tree that it ran in gets a few seconds to record its end.
rb_clear_deadline() {
  if [ -n "$rb_tree" ]; then rb_allow 5; else rb_tell_watchdog ""; fi
}

# The watchdog's own process. It runs for as long as its shell or a task of that shell does.
rb_watch() {
  trap '' HUP
  # The shell cannot look for the pipe on descriptor 0, which each `read <FILE` replaces for a moment.
  # The pipe is opened again because a subshell of bash 5.2 dies at `exec 7<&0`.
  exec 7</proc/self/fd/0 >/dev/null 2>&1 3>&- 8<&- 9<&-
  rb_process $$
  rb_shell=$rb_identity rb_target='' rb_idle_limit=''
  rb_read_deadlines
  while rb_running "$rb_shell" || rb_has_task; do
    rb_forget_ended_child
    rb_clock
    [ -z "$rb_idle_limit" ] || rb_mind_idleness
    [ -z "$rb_target" ] || [ "$rb_now" -lt "$rb_deadline" ] || rb_expire
    rb_read_deadlines
  done
}

# A running task counts as a heartbeat. Without either, the shell itself becomes the target.
rb_mind_idleness() {
  if [ -n "$rb_target" ]; then
    rb_idle_deadline=$((rb_now + rb_idle_limit * 100))
  elif [ "$rb_now" -ge "$rb_idle_deadline" ]; then
    rb_target=$$ rb_tree='' rb_deadline=$rb_now rb_next_signal=TERM
  fi
}

rb_has_task() {
  case $rb_target in
  -*) kill -0 "$rb_target" || [ -d "/proc/${rb_target#-}" ] ;;
  +*) [ -d "/proc/${rb_target#+}" ] ;;
  *) false ;;
  esac
}

# SIGNAL. A task has no group until it has reached setsid, and a `cd` to a dead mount can hang before that.
rb_signal_target() {
  kill "-$1" "$rb_target" || kill "-$1" "${rb_target#-}"
}

# Drops the deadline of a child that the shell has seen end, before its PID can be another's. The top of
# a tree is such a child too.
rb_forget_ended_child() {
  { [ "$rb_tree" = child ] || [ "$rb_target" = "+$rb_tree" ]; } && rb_running "$rb_shell" || return 0
  { rb_process "${rb_target#?}" && [ "$rb_parent" = $$ ]; } || rb_target='' rb_tree=''
}

rb_expire() {
  [ "$rb_tree" != child ] || rb_tree=
  if [ "$rb_target" = "+$rb_tree" ]; then
    rb_end_tree "$rb_tree" "$rb_tree_record"
    rb_target=
  elif [ "$rb_next_signal" = TERM ]; then
    rb_next_signal=KILL rb_deadline=$((rb_now + rb_grace))
    rb_signal_target TERM
  else
    rb_interrupt_wait
    rb_signal_target KILL
    rb_target=${rb_tree:++$rb_tree} rb_deadline=$((rb_now + 500))
  fi
}

# Not every process obeys KILL, so the task's parent is told to stop waiting. That is the shell or a
# subshell, in the watchdog's own group; the parent of an orphan is in another, and is left alone.
rb_interrupt_wait() {
  rb_has_task && rb_process self && rb_own_group=$rb_process_group || return
  rb_process "${rb_target#-}" && rb_waiter=$rb_parent && rb_process "$rb_waiter" || return
  [ "$rb_process_group" != "$rb_own_group" ] || kill -ALRM "$rb_waiter"
}

# Takes new deadlines until the current one is due, or the interval is over. POSIX `read` has no time
# limit, so a `sleep` holds the pipe open for writing, and the input ends when that does.
rb_read_deadlines() {
  rb_clock
  rb_wake=$((rb_now + rb_interval))
  [ -z "$rb_target" ] || [ "$rb_deadline" -gt "$rb_wake" ] || rb_wake=$rb_deadline
  [ -z "$rb_idle_limit" ] || [ "$rb_idle_deadline" -gt "$rb_wake" ] || rb_wake=$rb_idle_deadline
  rb_left=$((rb_wake > rb_now ? rb_wake - rb_now : 0))
  rb_left=$((rb_left / 100)).$((rb_left / 10 % 10))$((rb_left % 10)) rb_sleeper=
  # With `command`, a fork that fails does not end the watchdog, which then polls.
  # shellcheck disable=SC2016 # eval expands these.
  command eval 'PATH=$rb_safe_path sleep "$rb_left" & rb_sleeper=$!' >/proc/self/fd/7
  while read -r rb_first rb_second rb_third rb_fourth; do
    case $rb_first in
    stop)
      kill -KILL "$rb_sleeper"
      wait
      exit
      ;;
    idle)
      rb_clock
      rb_idle_limit=$rb_second rb_idle_deadline=$((rb_now + 1 + ${rb_second:-0} * 100))
      [ -z "$rb_idle_limit" ] || [ "$rb_idle_deadline" -ge "$rb_wake" ] || kill -KILL "$rb_sleeper"
      ;;
    *)
      rb_deadline=$rb_first rb_target=$rb_second rb_tree=$rb_third rb_tree_record=$rb_fourth rb_next_signal=TERM
      [ -z "$rb_target" ] || [ "$rb_deadline" -ge "$rb_wake" ] || kill -KILL "$rb_sleeper"
      ;;
    esac
  done
  wait
}
