# shellcheck shell=sh
# shellcheck disable=SC2154,SC2034 # The variables are shared with protocol.sh.
# One run at a time may change a host. All the shells of that run share the lock, on descriptor 9.

rb_own_holder=
rb_took_lock=

# RUN HOLDER SECONDS [DRIVER]. Takes the lock, or prints its holder if that is another run, or another
# driver of this one. From then on, the shell ends if it is idle for SECONDS without a heartbeat. With
# the lock, it prints "after RUN" for the last run to hold it, "time TIME" for each user's rb_note_time,
# "up SECONDS", and the changes that are stuck, as lines of RUN.ID and PID.
rb_lock() {
  rb_find_lock
  rb_driver=$4 rb_name=$rb_file.$1${4:+.$4} rb_time_file=$rb_file-time.$rb_uid
  rb_be_frugal
  rb_have_processes 1 || { rb_status=refused && return 1; }
  [ -e "$rb_file" ] || (umask 022 && set -C && : >"$rb_file") 2>/dev/null
  [ -f "$rb_file" ] || { echo "$rb_file is not a file, and cannot be made" >&2 && return 1; }
  command exec 9<"$rb_file" || return
  # A watchdog that was started below would keep the folder locked.
  rb_start_watchdog
  # Lock the folder meanwhile, so that no other shell sees the file locked but its holder not yet named.
  {
    rb_bounded eval 'exec flock 8' || { exec 9<&- && return 1; }
    if flock -n 9; then
      for rb_path in "$rb_file".*; do
        # shellcheck disable=SC3013 # dash, bash and busybox all have -nt.
        [ ! -f "$rb_path" ] || [ "$rb_name" -nt "$rb_path" ] || echo "after ${rb_path#"$rb_file".}"
      done
      for rb_path in "$rb_file"-time.*; do
        [ -L "$rb_path" ] || [ ! -f "$rb_path" ] || ! read -r rb_line <"$rb_path" || echo "time $rb_line"
      done 2>/dev/null
      rm -f "$rb_file".* 2>/dev/null
      (umask 022 && set -C && printf %s "$2" >"$rb_name" && rb_make_time_file) 2>/dev/null
      rb_took_lock=1
    else
      rb_find_holder
      [ "$rb_holder" = "$rb_name" ] || { exec 9<&- && rb_report_holder; return; }
      [ -e "$rb_time_file" ] || (umask 022 && set -C && rb_make_time_file) 2>/dev/null
    fi
    rb_own_holder=$rb_name
    # The shell may have joined a task that an earlier process of this run left running.
    [ -n "$rb_took_lock" ] || rb_describe_holder "$2"
    flock -s -w 10 9 || return
  } 8<"$rb_locks" || return
  rb_disk=$rb_disk_store/$1 rb_memory=$rb_memory_store/$1
  read -r rb_line _ </proc/uptime && echo "up $rb_line"
  rb_idle_limit=$3 rb_stuck=$rb_locks/runbook.stuck.$1
  for rb_path in "$rb_locks"/runbook.stuck.*; do
    if rb_has_survivor "$rb_path"; then
      rb_path=${rb_path#*.stuck.}
      echo "${rb_path%-*} ${rb_identity% *}"
    elif [ -f "$rb_path" ]; then
      rm -f "$rb_path" 2>/dev/null || :
    fi
  done
}

# HOLDER. Only the user who made the file can write to it, and every shell of the run is asked to.
rb_describe_holder() {
  # shellcheck disable=SC3067 # dash, bash and busybox all have -O.
  [ -L "$rb_own_holder" ] || [ ! -O "$rb_own_holder" ] || printf %s "$1" >"$rb_own_holder"
} 2>/dev/null

# Each user has one, since only its owner can write to it.
rb_make_time_file() { [ -e "$rb_time_file" ] || : >"$rb_time_file"; }

# TIME. Leaves the run's logical time, in milliseconds, for the next run that takes the lock.
rb_note_time() {
  # shellcheck disable=SC3067 # dash, bash and busybox all have -O.
  [ -L "$rb_time_file" ] || [ ! -O "$rb_time_file" ] || echo "$1" 1<>"$rb_time_file" || :
} 2>/dev/null

# last|shared [TIME]: whether any shell of this runner goes on holding the lock. Only a shell that found the lock
# free knows that no task of an earlier runner does.
rb_unlock() {
  [ -z "$2" ] || [ -z "$rb_own_holder" ] || rb_note_time "$2"
  [ "$1" != last ] || [ -z "$rb_took_lock" ] || rb_describe_holder ""
  exec 9<&-
}
