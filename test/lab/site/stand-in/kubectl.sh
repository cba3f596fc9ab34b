#!/bin/bash
# Stand-in for kubectl. Python takes `rollout` for a script's name, so a watch has kubectl's own
# name and arguments in the process list.
if [ "$1" = rollout ]; then
  cd /opt/stand-in && exec -a "$0" ./kubectl "$@"
fi
exec python3 /opt/stand-in/rollout "$@"
