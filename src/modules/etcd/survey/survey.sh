#!/bin/sh
# Looks for etcd on a host, and for what uses it. It prints records of Key=value lines, with an empty line between.

# KEY. Prints its input as that key's value, on one line, with a tab after each word.
one_line() {
  printf %s= "$1"
  tr '\0\n' '\t'
  echo
}

processes_named() {
  # shellcheck disable=SC2013
  for comm in $(grep -lsx -e "$1" /proc/[0-9]*/comm); do
    comm=${comm%/comm}
    echo "${comm#/proc/}"
  done
}

# PID. A service's own etcd, in a pod with its own network, is not the host's.
# shellcheck disable=SC3013 # dash, bash and busybox all have -ef.
is_in_own_network() { [ -e "/proc/$1/ns/net" ] && [ ! "/proc/$1/ns/net" -ef /proc/self/ns/net ]; }

describe_host() {
  echo Kind=host
  printf '%s\n' "Endpoints=$ETCDCTL_ENDPOINTS" "Ca=$ETCDCTL_CACERT" "Cert=$ETCDCTL_CERT" "Key=$ETCDCTL_KEY" "Path=$PATH"
  printf 'Client=%s\n' "$(PATH=$PATH:/usr/local/bin:/opt/bin command -v etcdctl)"
  if grep -qs ':094B [0:]* 0A ' /proc/net/tcp /proc/net/tcp6; then echo Listener=yes; fi
  [ -r /proc/1/comm ] || echo "Hidden=other users' processes"
  for folder in /etc/kubernetes /etc/kubernetes/manifests /var/lib/rancher/*/server; do
    [ ! -d "$folder" ] || [ -x "$folder" ] || printf 'Hidden=%s\n' "$folder"
  done
}

describe_process() {
  ! is_in_own_network "$1" || return 0
  printf '\nKind=process\nRunning=%s\n' "$1"
  one_line Arguments <"/proc/$1/cmdline"
  tr '\n\0' '\t\n' <"/proc/$1/environ" | grep ^ETCD_ | one_line Variables
  printf Service=
  service_of "$1" || echo
  sed -n 's/^State:[[:space:]]*\(.\).*/ProcessState=\1/p' "/proc/$1/status"
}

service_of() {
  while read -r group; do
    case $group in */*.service) printf '%s\n' "${group##*/}" && return ;; esac
  done <"/proc/$1/cgroup"
  return 1
}

unit_state() { systemctl show -p ActiveState,Result,MainPID -- "$1"; }

describe_unit() {
  printf '\nKind=unit\nId=%s\n' "$1"
  properties=$(systemctl show -p LoadState,UnitFileState,ExecStart,Environment,EnvironmentFiles,FragmentPath,DropInPaths \
    -p ActiveState,Result,MainPID -- "$1") || {
    # A user who cannot ask systemd can still see whether there is such a unit.
    for folder in /etc /run /usr/local/lib /usr/lib /lib; do
      [ ! -e "$folder/systemd/system/$1" ] || echo LoadState=unknown
    done
    return
  }
  printf '%s\n' "$properties"
  printf '%s\n' "$properties" | while IFS= read -r line; do
    case $line in
      EnvironmentFiles=*)
        file=${line#*=} && file=${file% (ignore_errors=*}
        [ ! -r "$file" ] || { printf '%s\n' "$file" && cat -- "$file"; } | one_line VariableFile
        ;;
      'ExecStart={ path='*)
        file=${line#*path=} && file=${file%% *}
        [ "${file##*/}" != etcd ] || [ ! -x "${file}ctl" ] || printf 'Client=%s\n' "${file}ctl"
        ;;
    esac
  done
}

units_that_run_etcd() {
  grep -lsE '^ExecStart=[-@+!]*([^ ]*/)?etcd( |\\|$)' /etc/systemd/system/*.service /run/systemd/system/*.service \
    /usr/local/lib/systemd/system/*.service /usr/lib/systemd/system/*.service /lib/systemd/system/*.service | sed 's|.*/||'
}

# describe_manifest KIND FILE: the flags in a static pod's manifest, which hold while the pod is down.
describe_manifest() {
  [ -e "$2" ] || return 0
  printf '\nKind=%s\nManifest=%s\n' "$1" "$2"
  grep -oE -e '--[a-z-]+=[^ "\\]+' "$2" | one_line Arguments
}

describe_api_servers() {
  for pid in $(processes_named kube-apiserver); do
    ! is_in_own_network "$pid" || continue
    printf '\nKind=api\n'
    one_line Arguments <"/proc/$pid/cmdline"
  done
  for file in /etc/kubernetes/manifests/kube-apiserver*; do describe_manifest api "$file"; done
  command=$(systemctl show -p ExecStart kube-apiserver)
  case $command in *"/kube-apiserver "*) printf '\nKind=api\n%s\n' "$command" ;; esac
}

# k3s has its API server and its etcd inside its own process.
describe_k3s() {
  server=/var/lib/rancher/k3s/server
  if [ -e $server/db/etcd/config ]; then
    printf '\nKind=embedded\nArguments=--config-file=%s\n' $server/db/etcd/config
  elif [ -d $server ] || [ -n "$(processes_named k3s-server)" ]; then
    # Only the scheme is read, since the rest may hold a password.
    scheme=$(grep -hsE -A1 -i '^[^#]*datastore.endpoint' /etc/rancher/k3s/config.yaml /etc/rancher/k3s/config.yaml.d/* \
      /etc/systemd/system/k3s.service /etc/systemd/system/k3s.service.env | grep -oE '[a-z]+://' | head -n 1)
    [ -n "$scheme" ] || [ ! -e $server/db/state.db ] || scheme=sqlite
    printf '\nKind=k3s\nDatastore=%s\n' "${scheme%://}"
  fi
}

# survey UNIT
survey() {
  describe_host
  pids=$(processes_named etcd)
  for pid in $pids; do describe_process "$pid"; done
  if [ -d /run/systemd/system ]; then
    for unit in $({ echo "$1" && units_that_run_etcd && for pid in $pids; do service_of "$pid"; done; } | sort -u); do
      describe_unit "$unit"
    done
  fi
  for file in /etc/kubernetes/manifests/etcd*.yaml /var/lib/rancher/rke2/agent/pod-manifests/etcd.yaml; do
    describe_manifest manifest "$file"
  done
  describe_api_servers
  describe_k3s
} 2>/dev/null

# from_host PID PATH...: each of a process's paths as the host can open it.
from_host() {
  root=/proc/$1/root
  shift
  for path; do
    # shellcheck disable=SC3013 # dash, bash and busybox all have -ef.
    if [ -e "$root$path" ] && [ ! "$path" -ef "$root$path" ]; then path=$root$path; fi
    printf '%s\n' "$path"
  done
}

seconds_running() {
  since=$(systemctl show -p ExecMainStartTimestampMonotonic -- "$1")
  read -r now _ </proc/uptime
  echo $((${now%.*} - ${since#*=} / 1000000))
}

# last_run UNIT SECONDS PATH...: the state of the unit's latest run, when a PATH last changed, and that run's log.
last_run() {
  unit=$1 seconds=$2
  shift 2
  # A unit in a restart loop is given the time to crash again.
  while state=$(unit_state "$unit" && systemctl show -p InvocationID,NRestarts -- "$unit"); do
    case $state in *MainPID=0* | *NRestarts=0*) break ;; esac
    [ "$(seconds_running "$unit")" -lt "$seconds" ] || break
    sleep 0.2
  done
  run=$(printf '%s\n' "$state" | sed -n 's/^InvocationID=//p')
  log() { [ -z "$run" ] || journalctl -qa --no-pager "$@" "_SYSTEMD_INVOCATION_ID=$run" + "INVOCATION_ID=$run"; }
  printf '%s\n' "$state" "Age=$(seconds_running "$unit")"
  echo "Logged=$(log -n 1 -o short-unix | sed -n '1s/ .*//p')"
  echo "Changed=$(stat -Lc %Z -- "$@" | sort -n | tail -n 1)"
  echo
  # Under systemd, etcd 3.4 gives a line's level only as its priority. It is put back in that version's own form.
  {
    log -p crit -o cat | sed 's/^/- C | /'
    log -n 5000 -o cat
    case $state in *MainPID=0*) ;; *) log -p err..warning --since -2min -n 50 -o cat | sed 's/^/- W | /' ;; esac
  } | cut -c -1000
} 2>/dev/null

# last_pod_run: the log of the static pod's latest container, in the form of last_run.
last_pod_run() {
  printf 'Kind=pod\n\n'
  # shellcheck disable=SC2012 # The kubelet's names are plain.
  file=$(ls -t /var/log/pods/kube-system_etcd-*/etcd/*.log /var/log/pods/openshift-etcd_etcd-*/etcd/*.log | head -n 1)
  [ -z "$file" ] || tail -n 5000 "$file" | cut -d ' ' -f 4- | cut -c -1000
} 2>/dev/null

# room_in FOLDER, which need not exist yet.
room_in() {
  folder=$1
  until [ -d "$folder" ]; do folder=$(dirname "$folder"); done
  df -Pk -- "$folder"
}
