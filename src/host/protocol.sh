# shellcheck shell=sh
# What every shell of ours is taught first. Each request is one braced group of these functions,
# between rb_begin and rb_end, so a request that is cut short never runs.

rb_dog=
rb_ticker=
trap 'kill $rb_dog $rb_ticker 2>/dev/null' EXIT
trap exit PIPE

rb_begin() {
  rb_status=ended
  trap 'rb_woken=1' USR2
}

# NONCE. No command can learn the nonce, so no output can pass for the end of a reply.
rb_end() {
  printf '\n%s %s %s\n' "$1" "$?" "$rb_status"
  printf '\n%s \n' "$1" >&2
  rb_beat
  trap - USR2
}

rb_beat() {
  [ -z "$rb_dog" ] || kill -USR1 "$rb_dog" 2>/dev/null
}

# PID. Sets rb_pid, and rb_born, which tells a process from a later one with the same number.
rb_process() {
  read -r rb_line 2>/dev/null <"/proc/$1/stat" || return
  rb_pid=${rb_line%% *}
  # shellcheck disable=SC2086 # The fields after the name are numbers and one letter.
  set -- ${rb_line##*) }
  rb_born=${20}
  [ "$1" != Z ]
}

rb_hello() {
  while read -r rb_key _ rb_value _; do
    case $rb_key in
    Uid:) rb_uid=$rb_value ;;
    Gid:) break ;;
    esac
  done </proc/self/status
  read -r rb_boot </proc/sys/kernel/random/boot_id
  # A container restarts without a new boot id.
  rb_born=
  rb_process 1
  rb_boot=$rb_boot.$rb_born

  # By its path, since busybox would prefer its own timeout, which makes no process group.
  rb_timeout='' rb_leader=''
  IFS=:
  for rb_folder in $PATH; do
    [ ! -x "$rb_folder/timeout" ] || rb_timeout=${rb_timeout:-$rb_folder/timeout}
    [ ! -x "$rb_folder/setsid" ] || rb_leader=${rb_leader:-$rb_folder/setsid}
  done
  unset IFS
  rb_setsid=
  # shellcheck disable=SC3013 # dash, bash and busybox all have -ef.
  [ ! "$rb_timeout" -ef /bin/busybox ] || rb_setsid=setsid

  # Where backups and receipts go, and where receipts go when that disk is full.
  rb_disks=/var/lib/runbook rb_memories=/run/runbook
  if [ "$rb_uid" != 0 ]; then
    rb_disks=/var/tmp/runbook-$rb_uid rb_memories=/dev/shm/runbook-$rb_uid
    # shellcheck disable=SC3067 # dash, bash and busybox all have -O.
    [ ! -O "$HOME" ] || rb_disks=$HOME/.local/state/runbook-host
  fi

  # Behind a socket, or a pipe of another user's, a command could not open /dev/stderr.
  [ -p /dev/stdout ] && [ -w /dev/stdout ] || rb_status=needs-pipes
  printf '\0%s' "$$" "$rb_uid" "$rb_value" "$rb_boot" "$rb_timeout" "$HOME" "$PWD" "$rb_disks" "$rb_memories" ""
  umask
}

# NONCE. Starts a new shell behind pipes of its own. That one ends the reply, so the next request is its.
rb_repipe() {
  {
    # shellcheck disable=SC2016 # The inner shell expands these.
    "$0" -c 'printf "\n%s 0 ended\n" "$1"; printf "\n%s \n" "$1" >&2; exec "$0"' "$0" "$1" 2>&1 >&3 3>&- |
      cat >&2 3>&-
  } 3>&1 | cat
  exit
}

# Sets rb_code. Fails if a signal to this shell ended the wait, and not the command.
rb_wait() {
  rb_woken=
  wait "$rb_group" 2>/dev/null
  rb_code=$?
  [ "$rb_code" -le 128 ] || [ -z "$rb_woken" ]
}

# Ends what is left of a command that is late, and notes what is left of any other.
rb_sweep() {
  if kill -0 "-$rb_group"; then
    if [ "$rb_status" = late ]; then
      kill -TERM "-$rb_group" && sleep 2 && kill -KILL "-$rb_group"
    else
      rb_status=strays
    fi
  fi 2>/dev/null
  return "$rb_code"
}

# SECONDS SHELL SCRIPT [RECEIPT]. Runs a script in its own process group, under a time limit.
# The script goes through a pipe, to stay out of every command line and environment.
rb_run() {
  read -r rb_began _ </proc/uptime
  printf '%s\n' "$3" 9<&- | $rb_setsid "$rb_timeout" -k 2 "$1" "$2" 9<&- &
  rb_group=$!
  [ -z "$4" ] || ! rb_process "$rb_group" || echo "started $rb_pid $rb_born" >>"$4"
  until rb_wait; do :; done
  case $rb_code in 124 | 137 | 143)
    read -r rb_now _ </proc/uptime
    [ $((${rb_now%.*} - ${rb_began%.*})) -lt "$1" ] || rb_status=late
    ;;
  esac
  rb_sweep
}

# Wakes this shell every five seconds while it waits in rb_exec. One process serves all its programs.
rb_tick() {
  (
    trap 'kill $!; exit' TERM
    rb_process $$
    rb_first=$rb_born
    while rb_process $$ && [ "$rb_born" = "$rb_first" ] && kill -ALRM $$; do
      sleep 5 &
      wait $!
    done
  ) </dev/null >/dev/null 2>&1 9<&- &
  rb_ticker=$!
}

# SECONDS SCRIPT. As rb_run, for a script that ends by executing one program under setsid. It saves
# two of the four processes, and keeps the time limit only to the next tick.
rb_exec() {
  trap 'rb_woken=1' ALRM
  kill -0 "${rb_ticker:-none}" 2>/dev/null || rb_tick
  read -r rb_began _ </proc/uptime
  (trap - INT QUIT && eval "$2") 9<&- &
  rb_group=$!
  until rb_wait; do
    read -r rb_now _ </proc/uptime
    [ $((${rb_now%.*} - ${rb_began%.*})) -gt "$1" ] || continue
    rb_status=late rb_code=124
    break
  done
  trap '' ALRM
  rb_sweep
}

# PATH FOLLOW MOST. Prints the path, its stat, a link's target and, up to MOST bytes, a file's
# content, with a NUL between them.
rb_look() {
  rb_path=$1
  if [ "$2" = follow ] && [ -L "$1" ] && rb_line=$(readlink -f -- "$1" && echo .); then
    rb_path=${rb_line%??}
  fi
  printf '%s\0' "$rb_path"
  if [ ! -e "$rb_path" ] && [ ! -L "$rb_path" ]; then
    rb_folder=${rb_path%/*}
    [ -d "$rb_folder/" ] && printf absent || printf orphan
    until [ -e "$rb_folder/" ]; do rb_folder=${rb_folder%/*}; done
    [ -x "$rb_folder/" ] && return
    echo "$rb_folder: Permission denied" >&2
    return 1
  fi
  rb_line=$(stat -c '%s %f %u %g %Y %U %G' -- "$rb_path") || return
  printf '%s\0' "$rb_line"
  [ ! -L "$rb_path" ] || readlink -n -- "$rb_path" || return
  printf '\0'
  if [ "$3" -gt 0 ] && [ -f "$rb_path" ] && [ ! -L "$rb_path" ] && [ "${rb_line%% *}" -le "$3" ]; then
    cat -- "$rb_path"
  fi
}
