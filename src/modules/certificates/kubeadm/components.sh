# shellcheck shell=sh disable=SC2034
# Finds and restarts the programs of a control plane. It needs records.sh and may-exist.sh.

manifests=/etc/kubernetes/manifests

# Other pods may run a program of the same name, but in a network of their own.
pids_of() {
  # shellcheck disable=SC2013,SC3013
  for comm in $(grep -lxs -- "$(printf %.15s "$1")" /proc/[0-9]*/comm); do
    comm=${comm%/comm}
    [ ! "$comm/ns/net" -ef /proc/self/ns/net ] || echo "${comm#/proc/}"
  done
}

read_unit() {
  unit=$1 pid='' state='' run=''
  while IFS='=' read -r property value; do
    case $property in
      LoadState) [ "$value" = loaded ] || unit='' ;;
      MainPID) [ "$value" = 0 ] || pid=$value ;;
      ActiveState) state=$value ;;
      ExecMainStartTimestampMonotonic) run=$value ;;
    esac
  done <<END
$(timeout 10 systemctl show -p LoadState -p MainPID -p ActiveState -p ExecMainStartTimestampMonotonic -- "$1" 2>/dev/null)
END
  [ -n "$state" ] || unit=''
}

# locate NAME: sets $kind (pod, unit, other or absent), $unit, $pid, $state, and $run, which each start changes.
locate() {
  kind=unit unit='' pid='' state='' run=''
  if [ -f "$manifests/$1.yaml" ]; then
    kind=pod
    for one in $(pids_of "$1"); do
      ! grep -qs /etc/kubernetes/ "/proc/$one/cmdline" || { [ -z "$pid" ] || kind=other; pid=$one; }
    done
    run=$pid
    return
  fi
  ! may_exist "$1" || read_unit "$1.service"
  [ -z "$unit" ] || [ "$state" = inactive ] || return 0
  one=$(pids_of "$1")
  one=${one%%[!0-9]*}
  if [ -z "$one" ]; then
    [ -n "$unit" ] || kind=absent
    return
  fi
  read_unit "$(sed -n 's|.*/\([^/]*\.service\)$|\1|p' "/proc/$one/cgroup" | tail -n 1)"
  [ "$pid" = "$one" ] || kind=other unit='' pid=$one
}

# The kernel counts a process's start in hundredths of a second since the boot.
describe() {
  locate "$1"
  [ "$kind" != absent ] || return 0
  ticks=$([ -z "$pid" ] || exec sed -E 's/.*\) ([^ ]+ ){19}([^ ]+) .*/\2/' "/proc/$pid/stat" 2>/dev/null)
  record component "$1" printf '%s\n' "$kind" "$unit" "$state" "$ticks"
  [ -z "$ticks" ] || record command "$1" words_of "$pid" 2>/dev/null
}

words_of() {
  tr '\0' '\n' <"/proc/$1/environ" | sed -n 's/^ETCD_LISTEN_CLIENT_URLS=/--listen-client-urls=/p'
  tr '\0' '\n' <"/proc/$1/cmdline"
}

kubelet_runs() { [ -n "$(pids_of kubelet)" ]; }

# shellcheck disable=SC2016 # eval expands it.
clock() { record clock '' eval 'date +%s.%N; read -r up </proc/uptime; echo "$up"'; }

serves() { handshake "$1" 5 | openssl x509 -noout -checkend 0 >/dev/null 2>&1; }

give_up() {
  echo "$1" >&2
  exit 1
}

seconds_up() {
  read -r up _ </proc/uptime
  up=${up%.*}
}

# restart NAME SECONDS: ends once it has started anew. An etcd without a quorum never tells systemd that it is up.
restart() {
  locate "$1"
  old=$run
  case $kind in
    unit)
      [ "$state" != inactive ] || give_up "$unit has been stopped meanwhile, so it was not restarted"
      systemctl reset-failed -- "$unit" 2>/dev/null
      systemctl restart --no-block -- "$unit" || exit
      ;;
    pod)
      kubelet_runs || give_up "the kubelet does not run, so nothing would start $1 again"
      [ -z "$pid" ] || kill -TERM "$pid"
      ;;
    *) give_up "$1 is neither a systemd unit nor a static pod" ;;
  esac
  seconds_up
  began=$up
  while sleep 0.5; locate "$1"; [ "${run:-$old}" = "$old" ]; do
    seconds_up
    [ $((up - began)) -lt "$2" ] || give_up "$1 has not started again after $2 seconds"
    # As long as systemd waits by default. An API server waits a minute for its watches.
    if [ "$kind" = pod ] && [ -n "$pid" ] && [ "$pid" = "$old" ] && [ $((up - began)) -ge 90 ]; then kill -KILL "$pid"; fi
  done
  return 0
}

# restart_again NAME SECONDS [ENDPOINT]: for a rollback, whose files may have expired. One that served must serve again.
restart_again() {
  locate "$1"
  # What does not run reads the restored files when it next starts.
  [ "$kind$state" != unitinactive ] && [ "$kind$pid" != pod ] || return 0
  served=''
  [ -z "${3-}" ] || ! serves "$3" || served=yes
  restart "$1" "$2"
  [ -n "$served" ] || return 0
  until serves "$3"; do
    seconds_up
    [ $((up - began)) -lt "$2" ] || give_up "$1 does not serve again after $2 seconds"
    sleep 1
  done
}
