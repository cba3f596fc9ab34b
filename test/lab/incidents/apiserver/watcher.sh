#!/bin/sh
# watcher.sh VIP: stand-in for OpenShift's apiserver-watcher. It acts only when the state changes.
downfile=/run/cloud-routes/$1.down failures=0
while sleep 2; do
  if curl -skfm 2 -o /dev/null https://localhost:6443/readyz; then
    [ $failures -lt 8 ] || rm -f "$downfile"
    failures=0
  else
    [ $((failures += 1)) != 8 ] || : >"$downfile"
  fi
done
