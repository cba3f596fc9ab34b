# shellcheck shell=sh
section mounts
cat /proc/mounts
section space
set --
while read -r device folder _; do
  case $device in /* | *:/*) set -- "$@" "$folder" ;; esac
done </proc/mounts
[ $# -eq 0 ] || briefly stat -f -c '%S %b %a %c %d %n' -- "$@"
section uuids
briefly lsblk --list --noheadings --paths --output NAME,UUID
section binds
cat /proc/self/mountinfo
