#!/bin/sh
# Stand-in for the manager. /sources/records.json is what Kea, SLS and SMD say, and with /sources/hang they say nothing.
# As the real one does, it stops at records that it cannot decode, and deletes the ConfigMap to write it.
set -eu
trap 'exit 1' TERM
if [ -e /sources/hang ]; then
  sleep infinity &
  wait
fi
[ -e /sources/records.json ] || { echo "ERROR: cray-sls does not answer" && exit 1; }
export KUBECONFIG=/etc/kubernetes/components.conf
kubectl get --raw /api/v1/namespaces/services/configmaps/cray-dns-unbound >/tmp/old.json
jq -r '.binaryData."records.json.gz"' /tmp/old.json | base64 -d | gzip -dc >/tmp/records.json
! cmp -s /tmp/records.json /sources/records.json || exit 0
jq --arg records "$(gzip -c /sources/records.json | base64 -w 0)" \
  '.binaryData."records.json.gz" = $records | .metadata |= { name, namespace, labels }' /tmp/old.json |
  kubectl replace --force --validate=false -f -
