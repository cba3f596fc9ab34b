# shellcheck shell=sh
# shellcheck disable=SC2154,SC2034 # The variables are shared with protocol.sh.
# One run at a time may change a host. All the shells of that run share the lock, on descriptor 9.

# SECONDS. Ends this shell if it is idle and has had no heartbeat for that long.
rb_watch() {
  trap '' USR1
  (
    trap 'rb_alive=1' USR1
    trap 'kill $!; exit' TERM
    while kill -0 $$; do
      rb_alive=
      sleep "$1" &
      until wait $!; do
        rb_alive=1
        kill -0 $! || break
      done
      [ -n "$rb_alive" ] || kill -USR2 $$
    done
  ) </dev/null >/dev/null 2>&1 9<&- &
  rb_dog=$!
  trap - USR1
}

# RUN HOLDER SECONDS. Prints the holder, if it is another run.
rb_lock() {
  # Every user must come to the same answer, and be able to write there.
  rb_folder=/run/lock
  # shellcheck disable=SC3065 # dash, bash and busybox all have -k.
  [ -k $rb_folder ] || rb_folder=/dev/shm
  rb_file=$rb_folder/runbook.lock
  [ -e $rb_file ] || (umask 022 && set -C && : >$rb_file) 2>/dev/null
  command exec 9<$rb_file || return
  # The folder's lock makes taking, naming and sharing the file's lock one step.
  {
    flock 8 || return
    if flock -n 9; then
      rm -f $rb_file.* 2>/dev/null
      (umask 022 && set -C && printf %s "$2" >"$rb_file.$1") 2>/dev/null
    else
      rb_holder=
      for rb_path in "$rb_file".*; do
        # shellcheck disable=SC3013 # dash, bash and busybox all have -nt.
        [ -n "$rb_holder" ] && [ ! "$rb_path" -nt "$rb_holder" ] || rb_holder=$rb_path
      done
      if [ "$rb_holder" != "$rb_file.$1" ]; then
        rb_status=held
        exec 9<&-
        head -c 2000 "$rb_holder"
        return
      fi
    fi
    flock -s 9 || return
  } 8<$rb_folder || return
  rb_disk=$rb_disks/$1 rb_memory=$rb_memories/$1
  rb_watch "$3"
}

rb_unlock() {
  exec 9<&-
}
