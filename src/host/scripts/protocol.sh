# shellcheck shell=sh
# shellcheck disable=SC2154,SC2034 # The variables are shared with the other scripts in this folder.
# The functions that every shell is sent first. Each request is one braced group of them, between
# rb_begin and rb_end, so a request that is cut short never runs.

# For how many seconds the shell may be idle without a heartbeat. Only a shell with the lock has a limit.
rb_idle_limit=
rb_idle_deadline=0
rb_busy=
rb_unpiped=
# A shell that is ended during a request may leave a task behind, which still needs the watchdog.
trap 'rb_exit $?' EXIT
trap 'exit 1' PIPE
# The watchdog's ALRM is to end a wait, and not the shell.
trap : ALRM

# CODE. dash and busybox exit with 2 if they cannot fork, and bash with 126 or 254.
rb_exit() {
  case $rb_busy.$1 in
  .*) rb_tell_watchdog stop ;;
  *.2 | *.126 | *.254) echo rb-cannot-fork >&2 ;;
  esac
}

rb_begin() {
  rb_status=ended rb_busy=1 rb_shortage='' rb_refusals_before='' rb_frugal=''
  rb_time_limit 600 10
  # A request that may take longer than this sets a deadline of its own.
  [ -z "$rb_idle_limit" ] || { rb_clock && [ $((rb_now + 1500)) -lt "$rb_idle_deadline" ]; } ||
    { rb_idle_deadline=0 && rb_tell_watchdog idle; }
}

# NONCE. No command can learn the nonce, so no output can pass for the end of a reply.
rb_end() {
  rb_code=$? rb_busy=
  rb_note_refusals
  printf '\n%s %s %s\n' "$1" "$rb_code" "$rb_status${rb_shortage:+ $rb_shortage}"
  printf '\n%s \n' "$1" >&2
  rb_beat
}

# A heartbeat. Without another one in time, the watchdog ends the shell, which frees the lock.
rb_beat() {
  [ -n "$rb_idle_limit" ] || return 0
  rb_clock
  # Requests come faster than the watchdog needs to hear of them.
  rb_gain=$((rb_now + rb_idle_limit * 100 - rb_idle_deadline))
  [ "$rb_gain" -lt 0 ] || [ "$rb_gain" -ge $((rb_idle_limit * 8)) ] || return 0
  rb_new_deadline "$rb_idle_limit" && rb_idle_deadline=$((rb_deadline - 1)) && rb_tell_watchdog "idle $rb_idle_limit"
}

# PID. Sets rb_parent, rb_process_group, rb_start_time and rb_identity, which is "PID START": a later
# process may get the same PID, but not the same start time. Fails if the process has ended.
rb_process() {
  rb_start_time='' rb_identity=''
  read -r rb_line 2>/dev/null <"/proc/$1/stat" || return
  # The longest match is slow, and only a name with a parenthesis in it needs that.
  set -- "${rb_line#*) }"
  case $1 in *')'*) set -- "${1##*) }" ;; esac
  # shellcheck disable=SC2086 # The fields after the name are numbers and one letter.
  set -- $1
  rb_parent=$2 rb_process_group=$3 rb_start_time=${20} rb_identity="${rb_line%% *} ${20}"
  [ "$1" != Z ]
}

# Sets rb_pid, also in a subshell. Shells read a file a byte at a time, so rb_process would cost more.
rb_own_pid() {
  for rb_pid in /proc/self/task/*; do rb_pid=${rb_pid##*/}; done
}

# PROCESSES SECONDS. Sets rb_deadline for work that needs this many processes, or refuses it.
rb_prepare() {
  { [ -n "$rb_tree" ] || rb_have_processes "$1"; } && rb_new_deadline "$2" && return
  rb_status=refused
  return 1
}

# IDENTITY. Whether the process that rb_process described is still running.
rb_running() {
  [ -n "$1" ] && rb_process "${1% *}" && [ "$rb_identity" = "$1" ]
}

# Prints what the runner needs to know of this shell, for hello.ts to parse.
rb_hello() {
  while read -r rb_key _ rb_value _; do
    case $rb_key in
    Uid:) rb_uid=$rb_value ;;
    Gid:) break ;;
    esac
  done </proc/self/status
  rb_find_process_limits
  # A command cannot open /dev/stdout or /dev/stderr if they are sockets, or pipes of another user's.
  if [ ! -p /dev/stdout ] || [ ! -w /dev/stdout ]; then
    ! rb_have_processes "$rb_read_processes" || { rb_status=needs-pipes && return; }
    # This shell takes only frugal requests, until there is room for another to replace it.
    rb_unpiped=1 rb_read_processes=$rb_change_processes
  fi
  rb_be_frugal
  rb_bounded rb_try_folders || return
  [ -z "$rb_unpiped" ] || rb_status=unpiped

  read -r rb_boot </proc/sys/kernel/random/boot_id
  # A container restarts without a new boot id.
  rb_process 1
  rb_boot=$rb_boot.$rb_start_time

  # Busybox's built-in setsid would run its built-in programs in place of the host's, so use the path.
  rb_setsid=
  IFS=:
  for rb_folder in $PATH; do
    [ ! -x "$rb_folder/setsid" ] || rb_setsid=${rb_setsid:-$rb_folder/setsid}
  done
  unset IFS

  # Where backups and receipts go, and where receipts go when that disk is full.
  rb_disk_store=/var/lib/runbook rb_memory_store=/run/runbook
  if [ "$rb_uid" != 0 ]; then
    rb_disk_store=/var/tmp/runbook-$rb_uid rb_memory_store=/dev/shm/runbook-$rb_uid
    # shellcheck disable=SC3067 # dash, bash and busybox all have -O.
    [ ! -O "$HOME" ] || rb_disk_store=$HOME/.local/state/runbook-host
  fi

  printf '\0%s' "$$" "$rb_uid" "$rb_value" "$rb_boot" "$rb_setsid" "$HOME" "$PWD" "$rb_disk_store" "$rb_memory_store" ""
  umask
}

# Looks where rb_hello and every search for a program will, and names each folder before it does.
rb_try_folders() {
  IFS=:
  for rb_folder in $PATH; do
    echo "$rb_folder, which is in PATH," >&2
    [ -x "$rb_folder/setsid" ]
  done
  echo "the home folder $HOME" >&2
  [ "$rb_uid" = 0 ] || [ -e "$HOME" ] || :
}

# NONCE. Starts a new shell whose output goes through pipes that this user owns. The new shell ends
# the reply itself, so it is reading by the time the next request is sent.
rb_repipe() {
  {
    # shellcheck disable=SC2016 # The inner shell expands these.
    "$0" -c 'printf "\n%s 0 ended\n" "$1"; printf "\n%s \n" "$1" >&2; exec "$0"' "$0" "$1" 2>&1 >&3 3>&- |
      cat >&2 3>&-
  } 3>&1 | cat
  exit
}

# SECONDS SHELL SCRIPT [FIRST]. Runs a script in its own process group, under a time limit, if the
# function FIRST succeeds in the script's process.
# The script goes through a pipe, to stay out of every command line and environment. It runs in the
# foreground, as dash and busybox make a background job, and any daemon it starts, ignore INT and QUIT.
rb_run() {
  rb_prepare "$rb_read_processes" "$1" || return
  {
    rb_group=$(
      exec 9<&-
      printf '%s\n' "$3" | {
        rb_own_pid
        rb_end_at_deadline "-$rb_pid"
        [ -z "$4" ] || "$4" || exit
        echo "$rb_pid"
        exec "$rb_setsid" -- "$2" >&4 2>&5 4>&- 5>&- 7<&-
      }
    )
  } 4>&1 5>&2 2>/dev/null
  rb_note_end $?
  rb_clear_deadline
  return "$rb_code"
}

# SECONDS SCRIPT. As rb_run, for a read-only script that ends by executing one program, under $rb_setsid
# or by rb_exec_plain. It takes one process in all, as it needs no pipe and no second shell.
rb_exec() {
  rb_prepare "$rb_read_processes" "$1" || { rb_exec_frugally "$@"; return; }
  (trap - INT QUIT && exec 7<&- 9<&- && eval "$2") &
  rb_group=$!
  rb_end_child_at_deadline "$rb_group"
  wait "$rb_group" 2>/dev/null
  rb_note_end $?
  [ "$rb_status" = ended ] || rb_clear_deadline
  return "$rb_code"
}

# NAME ARGUMENT... For rb_exec: executes the system's own copy of a program in plain-programs.ts, with no
# process group. Returns if PATH leads to another copy, which may be a script.
rb_exec_plain() {
  rb_rest=$PATH:
  while [ -n "$rb_rest" ]; do
    rb_folder=${rb_rest%%:*} rb_rest=${rb_rest#*:}
    [ -x "${rb_folder:-.}/$1" ] || continue
    case $rb_folder in /bin | /usr/bin) ;; *) return 0 ;; esac
    # Busybox would prefer a built-in program of that name.
    ! PATH=/dev/null command -v "$1" >/dev/null || return 0
    # shellcheck disable=SC2093 # The loop ends here.
    exec "$@"
  done
}

# CODE. Sets rb_code to that of the task that led rb_group. Sets rb_status to "late" if it passed its
# deadline, to "strays" if it left processes in its group, or to "unstarted".
rb_note_end() {
  rb_code=$1
  rb_clock
  if [ -z "$rb_group" ]; then
    rb_status=unstarted rb_code=1
  elif [ "$rb_now" -ge "$rb_deadline" ]; then
    rb_status=late rb_code=124
    # The watchdog is ending the group. Wait only a second past its KILL, which not every process obeys.
    while kill -0 "-$rb_group" && [ "$rb_now" -lt $((rb_deadline + rb_grace + 100)) ]; do
      rb_pause
      rb_clock
    done
  elif kill -0 "-$rb_group"; then
    rb_status=strays
  fi 2>/dev/null
}

# PATH FOLLOW MOST. Prints the path, its stat, a link's target and, up to MOST bytes, a file's
# content, with a NUL between them, for path-info.ts to parse. With neither target nor content to
# print, the stat ends with a newline, which spares a process. If a link is among the folders,
# "=" and the real path come first. Only for rb_bounded.
rb_look() {
  rb_path=$1
  if [ "$2" = follow ] && [ -L "$1" ] && rb_line=$(readlink -f -- "$1" && echo .); then
    rb_path=${rb_line%??}
  fi
  rb_folder=${rb_path%/*}
  until [ -z "$rb_folder" ] || cd -P -- "$rb_folder" 2>/dev/null; do rb_folder=${rb_folder%/*}; done
  [ -z "$rb_folder" ] || [ "$PWD" = "$rb_folder" ] || printf '=%s\0' "${PWD%/}${rb_path#"$rb_folder"}"
  printf '%s\0' "$rb_path"
  if [ ! -e "$rb_path" ] && [ ! -L "$rb_path" ]; then
    rb_folder=${rb_path%/*}
    [ -d "$rb_folder/" ] && printf absent || printf orphan
    until [ -e "$rb_folder/" ]; do rb_folder=${rb_folder%/*}; done
    [ -x "$rb_folder/" ] && return
    echo "$rb_folder: Permission denied" >&2
    return 1
  fi
  set -- '%s %f %u %g %Y %U %G' "$3"
  [ -L "$rb_path" ] || { [ "$2" -gt 0 ] && [ -f "$rb_path" ]; } || exec stat -c "$1" -- "$rb_path"
  rb_line=$(stat -c "$1" -- "$rb_path") || return
  printf '%s\0' "$rb_line"
  [ ! -L "$rb_path" ] || readlink -n -- "$rb_path" || return
  printf '\0'
  if [ "$2" -gt 0 ] && [ -f "$rb_path" ] && [ ! -L "$rb_path" ] && [ "${rb_line%% *}" -le "$2" ]; then
    # A large file may take its time on a slow link.
    [ "${rb_line%% *}" -lt 32768 ] || rb_allow 0
    exec cat -- "$rb_path"
  fi
}
