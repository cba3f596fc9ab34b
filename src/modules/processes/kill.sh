# shellcheck shell=sh
# end_processes GRACE TARGETS WRAPPERS
# GRACE is in tenths of a second, and the lists are of PID:START. Prints "LIST PID..." lines.
# It must stay frugal: builtins and `sleep 0.1` only, with no pipe or subshell.

# Sets $alive to those of its arguments that still run. It forks nothing.
keep_alive() {
  alive=
  for process; do
    stat=
    { while IFS= read -r line; do stat=$line; done <"/proc/${process%:*}/stat"; } 2>/dev/null
    # shellcheck disable=SC2086 # split into the fields that follow the name
    set -- ${stat##*) }
    if [ "${20-}" = "${process#*:}" ] && [ "$1${18}" != Z1 ]; then alive="$alive $process"; fi
  done
}

signal_alive() {
  for process in $alive; do kill -s "$1" "${process%:*}" 2>/dev/null; done
}

# shellcheck disable=SC2086
outwait_alive() {
  tenths=$1
  keep_alive $alive
  while [ -n "$alive" ] && [ "$tenths" -gt 0 ]; do
    sleep 0.1
    tenths=$((tenths - 1))
    keep_alive $alive
  done
}

report_alive() {
  printf %s "$1"
  for process in $alive; do printf ' %s' "${process%:*}"; done
  echo
}

# shellcheck disable=SC2086
end_processes() {
  keep_alive $2
  report_alive signalled
  signal_alive TERM
  # A stopped process acts on TERM only once it runs.
  signal_alive CONT
  outwait_alive "$1"
  report_alive forced
  signal_alive KILL
  outwait_alive 50
  report_alive survivors
  survivors=$alive
  alive=$3
  outwait_alive 20
  report_alive wrappers_left
  [ -z "$survivors" ]
}
