# shellcheck shell=sh
# Talks to HAProxy's socket. The caller sets $socket, $socat_address and $prefix.
# shellcheck disable=SC2154

# Prints the answer. The status says only whether the socket could be reached.
ask() {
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

# An order that was obeyed has an empty answer.
order() {
  answer=$(ask "$1") || return
  [ -z "$answer" ] || {
    printf 'HAProxy refused "%s": %s\n' "$1" "$answer" >&2
    return 1
  }
}

worker_pid() {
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

# reload_unit UNIT SECONDS. systemctl succeeds once the signal is sent, whatever comes of it.
reload_unit() {
  old=$(worker_pid)
  since=$(date +%s)
  systemctl reload -- "$1" || return
  while :; do
    new=$(worker_pid)
    if [ -n "$new" ] && [ "$new" != "$old" ]; then
      echo "$new"
      return
    fi
    [ $(($(date +%s) - since)) -le "$2" ] || break
    sleep 0.05
  done
  {
    echo "systemctl reported a reload of $1, but no new worker answered within ${2}s."
    if [ -n "$new" ]; then echo "Worker $new still serves the configuration that it started with."; fi
    journalctl --quiet --unit "$1" --since "@$since" --output cat 2>/dev/null | grep ALERT | tail -n 5
  } >&2
  return 1
}
