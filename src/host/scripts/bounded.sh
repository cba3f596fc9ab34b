# shellcheck shell=sh
# shellcheck disable=SC2154,SC2034 # The variables are shared with protocol.sh.
# Any look at a path can hang, and not even KILL ends every such process. So the shell, which holds the
# lock, touches no path itself: a subshell without the lock does, and the watchdog ends it if it is late.

# Set only below such a subshell: the PID whose tree of processes the watchdog ends, and, once the
# tree may change something, the start of the name of a file in which the watchdog lists it.
rb_tree=
rb_tree_record=

# SECONDS ANSWER. The time limit of this request, and the shorter one for a path to answer at all.
rb_time_limit() {
  rb_seconds=$1 rb_answer_seconds=$2
}

# PROCESSES. Readies the limits for a subshell that needs this many processes.
rb_prepare_tree() {
  rb_prepare "$1" "$rb_answer_seconds" || return
  rb_limit=$((rb_now + 1 + rb_seconds * 100))
}

rb_begin_tree() {
  rb_own_pid
  rb_tree=$rb_pid
  rb_end_at_deadline "+$rb_tree"
}

# SECONDS. Moves the tree's deadline to the request's time limit, or this far ahead if that is later.
rb_allow() {
  [ -n "$rb_tree" ] || return 0
  rb_clock
  rb_deadline=$((rb_now + $1 * 100))
  [ "$rb_deadline" -ge "$rb_limit" ] || rb_deadline=$rb_limit
  rb_end_at_deadline "+$rb_tree"
}

# CODE. Whether a subshell that gave this code was ended by the watchdog.
rb_tree_was_late() {
  [ "$1" -gt 128 ] && rb_clock && [ "$rb_now" -ge "$rb_deadline" ]
}

# WORK... Runs a read. Sets rb_status to "hung" if it had to be ended.
rb_bounded() {
  rb_prepare_tree "$rb_read_processes" || { rb_make_do "$rb_answer_seconds" "$@"; return; }
  (exec 9<&- && rb_begin_tree && "$@") &
  wait $! 2>/dev/null
  rb_code=$?
  ! rb_tree_was_late "$rb_code" || rb_status=hung
  return "$rb_code"
}

# WORK... As rb_bounded, for a change. It runs in the foreground (see rb_run), below a subshell that
# only waits: that one keeps the lock if the shell is killed, and can always be killed itself.
# Sets rb_status as the work did, or to "broken" if that died, and rb_stage to what it last told.
rb_supervised() {
  rb_stage=
  rb_prepare_tree "$rb_change_processes" || { rb_change_frugally "$@"; return; }
  {
    rb_told=$(
      trap : HUP
      rb_begin_tree
      (
        trap : HUP
        exec 9<&- >&4 2>&5 4>&- 5>&-
        "$@"
        rb_code=$?
        rb_tell_shell "status=$rb_status"
        exit "$rb_code"
      )
      exit
    )
  } 4>&1 5>&2 2>/dev/null
  rb_code=$? rb_status=broken
  for rb_word in $rb_told; do
    case $rb_word in
    status=*) rb_status=${rb_word#*=} ;;
    *) rb_stage=$rb_word ;;
    esac
  done
  ! rb_tree_was_late "$rb_code" || [ "$rb_status" != broken ] || rb_status=hung
  return "$rb_code"
}

# WORD. The shell reads this pipe to its end, so a process that may hang must not keep it open.
# It is opened for reading too, so that a shell that was killed causes no SIGPIPE.
rb_tell_shell() {
  [ -z "$rb_tree" ] || echo "$1" 2>/dev/null 1<>"/proc/$rb_tree/fd/1"
}

# PID RECORD. For the watchdog: ends a tree at once. A process that KILL cannot end yet runs no more
# code, but the system call that it is in may still take effect, so it is listed in a file.
rb_end_tree() {
  # A process may be forking as it is stopped, so go through the tree twice.
  for _ in 1 2; do
    rb_members=
    rb_stop_tree "$1"
  done
  [ -n "$rb_members" ] || return
  if [ -n "$2" ]; then
    umask 022
    set -C
    # shellcheck disable=SC2086 # These are pairs of numbers.
    printf '%s %s\n' $rb_members >"$2-$1"
    set +C
  fi
  ! rb_running "$rb_shell" || kill -ALRM $$
  # The top goes last, as the lock may go with it.
  # shellcheck disable=SC2086
  set -- $rb_members
  while [ $# -gt 0 ]; do
    kill -KILL "$1"
    shift 2
  done
}

# PID. Stops a process and its descendants, and puts their identities in front of rb_members.
rb_stop_tree() {
  kill -STOP "$1" && rb_process "$1" || return
  rb_members="$rb_identity $rb_members" rb_children=
  if [ -e "/proc/$1/task/$1/children" ]; then
    read -r rb_children <"/proc/$1/task/$1/children"
  else
    for rb_path in /proc/[0-9]*; do
      ! rb_process "${rb_path##*/}" || [ "$rb_parent" != "$1" ] || rb_children="$rb_children ${rb_path##*/}"
    done
  fi
  for rb_child in $rb_children; do rb_stop_tree "$rb_child"; done
}

# FILE. Whether a process that rb_end_tree listed there is still alive. Sets rb_identity to it.
rb_has_survivor() {
  [ -f "$1" ] || return
  while read -r rb_member; do
    ! rb_running "$rb_member" || return 0
  done <"$1"
  return 1
}
