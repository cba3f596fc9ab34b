#!/bin/sh
# etcdctl refuses a flag whose variable is set too, so every setting goes by its variable.

# ctl ENDPOINTS SECONDS ARGUMENT...
ctl() {
  endpoints=$1 limit=$2s
  shift 2
  ETCDCTL_API=3 ETCDCTL_WRITE_OUT=json ETCDCTL_ENDPOINTS=$endpoints \
    ETCDCTL_DIAL_TIMEOUT=$limit ETCDCTL_COMMAND_TIMEOUT=$limit etcdctl "$@"
}

# describe UNIT: its properties, and three more in their form.
describe() {
  echo "Endpoints=${ETCDCTL_ENDPOINTS:-127.0.0.1:2379}"
  if grep -sqx etcd /proc/[0-9]*/comm; then echo Running=yes; fi
  if command -v etcdctl >/dev/null; then echo Client=yes; fi
  [ -d /run/systemd/system ] || return 0
  systemctl show -p LoadState,ActiveState,Result,ExecStart,Environment,FragmentPath,DropInPaths -- "$1" && return
  # A user who cannot ask systemd can still see that there is no such unit.
  for folder in /etc /run /usr/local/lib /usr/lib /lib; do
    [ ! -e "$folder/systemd/system/${1%.service}.service" ] || return 1
  done
}

# examine URL SECONDS: prints the URL, a verdict, the quota and the status.
examine() {
  # Only the metrics tell the quota. And curl gives up at a closed port, where etcdctl tries on.
  metrics=$(curl -qs --noproxy '*' -m "$2" ${ETCDCTL_CACERT:+--cacert "$ETCDCTL_CACERT"} \
    ${ETCDCTL_CERT:+--cert "$ETCDCTL_CERT"} ${ETCDCTL_KEY:+--key "$ETCDCTL_KEY"} --url "$1/metrics")
  case $? in
    7) echo "$1 closed" && return ;;
    28) echo "$1 silent" && return ;;
  esac
  quota=$(printf '%s\n' "$metrics" | sed -n 's/^etcd_server_quota_backend_bytes //p')
  status=$(ctl "$1" "$2" endpoint status) || { echo "$1 silent" && return; }
  # This read takes a quorum. "endpoint health" would not do: its verdict on alarms varies by release.
  if ctl "$1" "$2" get health >/dev/null; then verdict=serves; else verdict=stalled; fi
  echo "$1 $verdict ${quota:-0} $status"
}

# examine_all SECONDS URL...
examine_all() {
  seconds=$1
  shift
  for url; do examine "$url" "$seconds" 2>/dev/null & done
  wait
}

# reconfigure ENDPOINTS SECONDS ARGUMENT...: etcd refuses until its peers have been linked for five seconds.
reconfigure() {
  tries=0
  until said=$(ctl "$@" 2>&1); do
    tries=$((tries + 1))
    case $said in
      *"unhealthy cluster"*) [ "$tries" -lt 15 ] && sleep 1 && continue ;;
    esac
    printf '%s\n' "$said" | tail -n 1 >&2
    return 1
  done
}
