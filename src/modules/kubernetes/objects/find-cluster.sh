# shellcheck shell=sh
# find_cluster CLIENT KUBECONFIG CONTEXT FALLBACK... prints the client, the kubeconfig and the context, a line each.
# The first three may be empty. It looks for a kubeconfig where kubectl does, and then at each FALLBACK.
# It needs find-client.sh and curl.sh.

give_up() {
  printf '%s\n' "$1" >&2
  exit 1
}

find_cluster() {
  client=$1 config=${2:-${K8S_AUTH_KUBECONFIG:-${KUBECONFIG:-}}} context=${3:-${K8S_AUTH_CONTEXT:-}}
  shift 3
  # Ansible takes the server and the user from these. To pass over them would change another cluster, or as another user.
  for name in HOST API_KEY USERNAME PASSWORD CERT_FILE KEY_FILE IMPERSONATE_USER IMPERSONATE_GROUPS PROXY; do
    eval "[ -z \"\${K8S_AUTH_$name:-}\" ]" ||
      give_up "K8S_AUTH_$name is set, and runbook does not read it; unset it, and use the task's arguments or a kubeconfig"
  done
  case $config in \~/*) config=$HOME/${config#??} ;; esac
  if [ -z "$config" ]; then
    found=$(kubeconfigs found "$HOME/.kube/config" "$@" | head -n 1)
    config=${found#* }
    [ -n "$found" ] || give_up "there is no kubeconfig at ~/.kube/config or $1; name one as kubeconfig"
  else
    found=$(KUBECONFIG=$config && kubeconfigs_in_environment | sort -r | head -n 1)
    [ -n "$found" ] || give_up "there is no kubeconfig at $config"
  fi
  case $found in denied-*) give_up "cannot read ${found#* }: permission denied; it may need become" ;; esac

  if [ -n "$client" ]; then set -- "$client"; else set -- kubectl oc k3s k0s; fi
  found=$(clients "$@" | head -n 1)
  [ -n "$found" ] || give_up "this host has no client for Kubernetes (looked for $*)"
  set -- "${found#* }"
  case $1 in */k3s | */k0s) set -- "$1" kubectl ;; esac
  # shellcheck disable=SC2154 # curl.sh sets it.
  [ -n "$context" ] || ! is_plain_client "$1" || ! read_plain_kubeconfig "$config" || context=$plain_context
  [ -n "$context" ] || context=$(KUBECONFIG=$config "$@" config current-context) || exit
  printf '%s\n' "$1" "$config" "$context"
}
