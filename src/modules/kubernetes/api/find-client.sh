# shellcheck shell=sh
# Each function prints lines of the form "KIND VALUE".

# A path behind a folder that this user may not enter counts as denied, and not as absent.
look_for() {
  if [ -f "$2" ] && [ -r "$2" ]; then
    printf 'readable-%s %s\n' "$1" "$2"
    return
  fi
  folder=$2
  while [ ! -e "$folder" ] && [ "${folder%/*}" != "$folder" ]; do folder=${folder%/*}; done
  if [ -f "$2" ] || { [ -d "$folder" ] && [ ! -x "$folder" ]; }; then printf 'denied-%s %s\n' "$1" "$2"; fi
}

kubeconfigs() {
  kind=$1
  shift
  for path; do look_for "$kind" "$path"; done
}

kubeconfigs_in_environment() {
  rest=${KUBECONFIG:+$KUBECONFIG:}
  while [ -n "$rest" ]; do
    look_for own "${rest%%:*}"
    rest=${rest#*:}
  done
}

signs() {
  for path; do [ ! -e "$path" ] || printf 'sign %s is there\n' "$path"; done
  # shellcheck disable=SC2013
  for name in $(grep -hsxE 'kube-apiserver|kubelet|k3s-server|k3s-agent' /proc/[0-9]*/comm); do
    printf 'sign %s runs\n' "$name"
  done
}

# sudo's PATH often leaves out the folders that the clients are installed in.
clients() {
  PATH=$PATH:/usr/local/bin:/opt/bin:/var/lib/rancher/rke2/bin
  for name; do
    if path=$(command -v "$name"); then printf 'client %s\n' "$path"; fi
  done
}
