# shellcheck shell=sh disable=SC2154
# Runs in a mount namespace of its own, where kubeadm is given copies in memory as its root. Nothing outlives it.
# The caller sets $config, and the lists of paths $inputs and $outputs. It needs records.sh.

set -e
root=/dev/shm
# The copies are in the default folder.
settings=$([ -z "$config" ] || sed '/^certificatesDir:/d' -- "$config")
mount -n --make-rprivate /
mount -n -t tmpfs -o mode=0700 tmpfs $root
mkdir -p $root/etc/kubernetes/pki/etcd
for file in $inputs; do cp -L "$file" "$root$file"; done
printf '%s\n' "$settings" >$root/kubeadm.yaml

# With a kubeconfig, kubeadm would ask an API that may be down, and leave out an etcd that it calls external.
timeout 120 kubeadm certs renew all --rootfs $root --kubeconfig /none ${config:+--config /kubeadm.yaml} >$root/said 2>&1 || {
  grep -v '^To see the stack trace' $root/said | tail -n 1 | grep . >&2 || echo "it did not end in time" >&2
  exit 1
}
for file in $outputs; do [ ! -f "$root$file" ] || record whole "$file" base64 "$root$file"; done
