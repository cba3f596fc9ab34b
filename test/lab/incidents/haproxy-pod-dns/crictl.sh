#!/bin/sh
# Stand-in for crictl, over runc and the records that the stand-in for kubelet keeps. It ignores filters.
set -eu
store=/run/containers/storage/overlay-containers

entries() { cat "$store"/*/entry.json 2>/dev/null | jq --slurp "$1"; }
await() { until grep -q "$2" "$store/$1/entry.json"; do sleep 0.05; done; }

case $1 in
  pods) entries '{ items: map(select(.podSandboxId | not)) }' && exit ;;
  ps) entries '{ containers: map(select(.podSandboxId)) }' && exit ;;
esac

verb=$1 id=$2
shift 2
[ -d "$store/$id" ] || { echo "rpc error: code = NotFound desc = could not find $id" >&2 && exit 1; }
case $verb in
  exec) exec runc exec "$id" "$@" ;;
  stop) runc kill "$id" KILL 2>/dev/null || true; await "$id" EXITED ;;
  stopp) : >"$store/$id/stop" && await "$id" NOTREADY ;;
  rmp)
    grep -q NOTREADY "$store/$id/entry.json" || { echo "pod sandbox $id is running, please stop it first" >&2 && exit 1; }
    grep -l "$id" "$store"/*/entry.json | while read -r entry; do rm -r "${entry%/*}"; done
    ;;
  *) echo "crictl: the stand-in does not know $verb" >&2 && exit 1 ;;
esac
echo "$id"
