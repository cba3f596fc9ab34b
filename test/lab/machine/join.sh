#!/bin/sh
# join.sh CGROUP CAPPED COMMAND...: runs a command in a host's cgroup, under the lab's memory cap.
set -e
echo 0 >"$1/cgroup.procs"
[ -z "$2" ] || echo 0 >"$2/tasks"
shift 2
exec "$@"
