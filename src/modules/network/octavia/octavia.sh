# shellcheck shell=sh
# Talks to Octavia through the openstack command. The caller sets $openrc, which may be empty.
# shellcheck disable=SC2154

octavia() {
  if [ -z "$openrc" ]; then
    openstack loadbalancer "$@"
  else
    # An openrc file is written for bash, and may print, so its output goes to standard error.
    # shellcheck disable=SC2016
    bash -c '[ -r "$0" ] || { echo "cannot read $0" >&2; exit 1; }
      . "$0" >&2; exec openstack loadbalancer "$@"' "$openrc" "$@"
  fi
}

# read_timeouts LISTENER
read_timeouts() {
  octavia listener show "$1" -f value -c timeout_client_data -c timeout_member_data | {
    read -r client && read -r member && echo "client $client ms, member $member ms"
  }
}

# settle BALANCER SECONDS. A balancer refuses every change while another is pending.
settle() {
  deadline=$(($(date +%s) + $2))
  while status=$(octavia show "$1" -f value -c provisioning_status); do
    case $status in PENDING_*) ;; *) return 0 ;; esac
    if [ "$(date +%s)" -ge "$deadline" ]; then
      echo "load balancer $1 is still $status after ${2}s" >&2
      break
    fi
    sleep 0.5
  done
  return 1
}

# set_timeouts BALANCER LISTENER CLIENT MEMBER SECONDS. The API answers before the amphorae have the change.
set_timeouts() {
  settle "$1" "$5" &&
    octavia listener set --timeout-client-data "$3" --timeout-member-data "$4" "$2" &&
    settle "$1" "$5" &&
    status=$(octavia listener show "$2" -f value -c provisioning_status) || return
  [ "$status" = ACTIVE ] || {
    echo "Octavia took the change, but listener $2 went to $status" >&2
    return 1
  }
}
