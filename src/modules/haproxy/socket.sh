# shellcheck shell=sh
# Talks to HAProxy's socket. The caller sets $socket, $socat_address and $prefix.
# shellcheck disable=SC2154

# The status says only whether the socket could be reached. socat and nc also exit with 0 when they give up waiting.
send() {
  if command -v socat >/dev/null; then
    printf '%s%s\n' "$prefix" "$1" | socat -t 5 -T 5 - "$socat_address"
  # Before nc, since Red Hat's has no -N. An Octavia amphora may have nothing but Python.
  elif python=$(command -v python3 || command -v python || command -v /usr/libexec/platform-python); then
    printf '%s%s\n' "$prefix" "$1" | "$python" -BEsc '
import os, socket, sys
link = socket.socket(socket.AF_UNIX)
link.settimeout(5)
link.connect(sys.argv[1])
link.sendall(os.read(0, 65536))
link.shutdown(socket.SHUT_WR)
os.fdopen(1, "wb").writelines(link.makefile("rb"))' "$socket"
  elif command -v nc >/dev/null; then
    printf '%s%s\n' "$prefix" "$1" | nc -N -w 5 -U "$socket"
  else
    echo "none of socat, python and nc is installed" >&2
    return 127
  fi
}

# Prints the answer, if it is whole. HAProxy ends each with an empty line, and puts none inside one.
ask() {
  # The dot keeps the newlines at the end.
  reply=$(send "$1" && echo .) || return
  newline='
'
  case $reply in
  # A master that has no such worker says so without the empty line.
  "$newline." | *"$newline$newline." | "Can't find the target PID"*) printf %s "${reply%.}" && return ;;
  .) printf 'HAProxy gave no answer to "%s": it sent nothing\n' "$1" >&2 ;;
  *) printf 'HAProxy gave no whole answer to "%s": it stopped part of the way through\n' "$1" >&2 ;;
  esac
  return 1
}

# Leaves the answer in $said. It is for a list that has at least a heading, or the session that asks.
must_answer() {
  said=$(ask "$1") || return
  [ -n "$said" ] || {
    printf 'HAProxy gave no answer to "%s"\n' "$1" >&2
    return 1
  }
}

# An order that was obeyed has an empty answer. Each is safe to give twice, and a master may drop one after a reload.
order() {
  answer=$(ask "$1" 2>/dev/null) || { sleep 1 && answer=$(ask "$1"); } || return
  [ -z "$answer" ] || {
    printf 'HAProxy refused "%s": %s\n' "$1" "$answer" >&2
    return 1
  }
}

# With no socket, it is the newest child of the process $main, or that process itself.
worker_pid() {
  if [ -z "$socket" ]; then
    [ -z "${unit-}" ] || main=$(systemctl show --property MainPID -- "$unit" | cut -d= -f2)
    child=$(grep -hs "^[0-9]* (haproxy[^)]*) [^Z] $main " /proc/[0-9]*/stat | sort -k22,22n -k1,1n | tail -n 1)
    child=${child%% *}
    echo "${child:-$main}"
    return
  fi
  ask 'show info' 2>/dev/null | while read -r name value; do
    if [ "$name" = Pid: ]; then echo "$value"; fi
  done
}

# server_state BACKEND SERVER prints ready, drain or maint, as an administrator set it.
server_state() {
  state=$(ask "show servers state $1" | while read -r _ _ _ name _ _ flags _; do
    [ "$name" = "$2" ] || continue
    if [ $((flags & 1)) != 0 ]; then echo maint; elif [ $((flags & 8)) != 0 ]; then echo drain; else echo ready; fi
  done)
  [ -n "$state" ] && echo "$state"
}

# sessions_of BACKEND SERVER prints the IDs of that server's sessions in one worker.
sessions_of() {
  must_answer 'show sess' || return
  printf '%s\n' "$said" | grep -F " be=$1 srv=$2 " | cut -d: -f1
}

# old_sessions BACKEND SERVER asks the master, and prints "PID ID" for each session in an old worker.
old_sessions() {
  prefix='' && must_answer 'show proc' || return
  for pid in $(printf '%s\n' "$said" | sed -n '/^# old workers/,/^# programs/s/^\([0-9][0-9]*\) .*/\1/p'); do
    prefix="@!$pid "
    ids=$(sessions_of "$1" "$2") || return
    for id in $ids; do echo "$pid $id"; done
  done
}

# An old worker refuses "shutdown sessions server", since its proxies are stopped, but ends single sessions.
cut_old_sessions() {
  old_sessions "$1" "$2" | while read -r pid id; do prefix="@!$pid " && ask "shutdown session $id" >/dev/null; done
  await_none old_sessions "$1" "$2"
}

# await_none COMMAND... waits until the command lists no session. It may fail once, as when an old worker ends.
await_none() {
  for _ in 1 2 3 4 5 6 7 8 9 10; do
    if left=$("$@"); then
      [ -n "$left" ] || return 0
      doubt="$(printf '%s\n' "$left" | wc -l) connections are still open"
    else
      doubt="it is not known whether the connections were cut"
    fi
    sleep 0.2
  done
  echo "$doubt" >&2
  return 1
}

# runtime_states prints the orders that drain or disable again the servers that an administrator has.
runtime_states() {
  # Just after a reload, the master's socket may drop a question.
  must_answer 'show servers state' 2>/dev/null || { sleep 1 && must_answer 'show servers state'; } || {
    echo "HAProxy was not reloaded, since the servers that are drained or disabled could not be read" >&2
    return 1
  }
  printf '%s\n' "$said" | while read -r id backend _ name _ _ flags _; do
    case $id$flags in '' | *[!0-9]*) continue ;; esac
    # With 4, it is the configuration that disables the server.
    if [ $((${flags:-0} & 5)) = 1 ]; then state=maint; elif [ $((${flags:-0} & 8)) != 0 ]; then state=drain; else continue; fi
    echo "set server $backend/$name state $state"
  done
}

# give_orders LINES. A server that the new configuration lacks needs none.
give_orders() {
  printf '%s\n' "$1" | while read -r line; do
    [ -z "$line" ] || said=$(order "$line" 2>&1) || case $said in *'No such '*) ;; *) echo "$said" >&2 && return 1 ;; esac
  done
}

# reload_unit UNIT SECONDS. systemctl succeeds once the signal is sent, whatever comes of it.
reload_unit() {
  unit=$1
  await_new_worker "$2" systemctl reload -- "$unit" && return
  journalctl --quiet --unit "$unit" --since "@$since" --output cat 2>/dev/null | grep ALERT | tail -n 5 >&2
  return 1
}

# reload_master PID START SECONDS. The start time tells the master from a later process with its PID.
reload_master() {
  unit='' main=$1
  if [ "$(cut -d' ' -f22 "/proc/$main/stat" 2>/dev/null)" != "$2" ]; then
    echo "HAProxy's master process $main has ended. If another has been started since, reload it by hand." >&2
    return 1
  fi
  await_new_worker "$3" kill -s USR2 "$main"
}

# await_new_worker SECONDS COMMAND... runs the command, and prints the PID of the worker that it starts.
await_new_worker() {
  seconds=$1
  shift
  old=$(worker_pid)
  since=$(date +%s)
  "$@" || return
  while :; do
    new=$(worker_pid)
    # A worker that has answered at a socket serves. One that is only seen must also stay.
    if [ -n "$new" ] && [ "$new" != "$old" ] && { [ -n "$socket" ] || { sleep 0.5 && [ "$(worker_pid)" = "$new" ]; }; }; then
      echo "$new"
      return
    fi
    [ $(($(date +%s) - since)) -le "$seconds" ] || break
    sleep 0.05
  done
  {
    echo "\"$*\" succeeded, but no new worker answered within ${seconds}s."
    if [ -n "$new" ]; then echo "Worker $new still serves the configuration that it started with."; fi
  } >&2
  return 1
}
