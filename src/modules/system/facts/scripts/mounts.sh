# shellcheck shell=sh
section mounts
cat /proc/mounts || failed mounts
section space
print_space() { briefly stat -f -c '%S %b %a %c %d %n' -- "$@"; }
# The table spells a space in a name as \040, and printf wants \0040.
folders=$(grep -E '^(/|[^ ]*:/)' /proc/mounts | cut -d' ' -f2 | while read -r folder; do
  case $folder in *\\*) printf '%b\n' "$(printf %s "$folder" | sed 's/\\/\\0/g')" ;; *) printf '%s\n' "$folder" ;; esac
done)
# shellcheck disable=SC2086 # One word for each line.
[ -z "$folders" ] || (set -f && IFS='
' && set -- $folders && unset IFS && in_parts print_space "$@")
section uuids
briefly lsblk --list --noheadings --paths --output NAME,UUID
section binds
cat /proc/self/mountinfo
