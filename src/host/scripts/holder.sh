# shellcheck shell=sh
# shellcheck disable=SC2154,SC2034 # The variables are shared with protocol.sh and lock.sh.
# Who holds the host's lock. The file runbook.lock.RUN beside the lock says so in words, and is emptied
# when the run lets go. A run that is killed leaves its words behind, so only the flock proves a holder.

# Sets rb_locks and rb_file. The lock's folder must be the same for every user, and writable by all of them.
rb_find_lock() {
  rb_locks=/run/lock
  # shellcheck disable=SC3065 # dash, bash and busybox all have -k.
  [ -k $rb_locks ] || rb_locks=/dev/shm
  rb_file=$rb_locks/runbook.lock
}

# Sets rb_holder to the file of the last run to take the lock. Fails if that file is empty, or there is none.
# There may be several, since a user cannot remove another's.
rb_find_holder() {
  rb_holder=
  for rb_path in "$rb_file".*; do
    if [ ! -f "$rb_path" ] || [ -L "$rb_path" ]; then continue; fi
    [ -s "$rb_path" ] || [ ! -s "$rb_holder" ] || continue
    # shellcheck disable=SC3013 # dash, bash and busybox all have -nt.
    [ ! "$rb_path" -nt "$rb_holder" ] && [ -s "$rb_holder" ] || rb_holder=$rb_path
  done
  [ -s "$rb_holder" ]
}

rb_report_holder() {
  rb_status=held
  echo "${rb_holder#"$rb_file".}" >&2
  [ -z "$rb_holder" ] || head -c 2000 "$rb_holder"
}

# Prints the holder, if there is one, and takes nothing. It starts no process if the last run let go.
rb_look_at_lock() {
  rb_find_lock
  rb_find_holder && [ -f "$rb_file" ] && rb_have_processes "$rb_read_processes" || return 0
  # With the folder locked, a run that is just starting cannot take this test for another run.
  {
    flock -w 2 8
    { flock -n 9; } 9<"$rb_file"
    [ $? != 1 ] || rb_report_holder
  } 8<"$rb_locks"
}
