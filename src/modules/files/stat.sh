# shellcheck shell=sh disable=SC2154
# Given path, follow (-L or nothing), format, summer (a checksum program or nothing), mime and flags (set or empty).
# Prints a line each: the status, its blocks, what this user may do, the MIME type, lsattr's flags, the checksum;
# then where a link leads. Prints nothing if the path is not there.
# A complaint with no output would look like a shortage of processes, which is dear to rule out.
[ -e "$path" ] || { [ -z "$follow" ] && [ -L "$path" ]; } || exit 0
# shellcheck disable=SC2086
stat $follow -c "$format
%b %o %t %T" -- "$path" || { [ ! -e "$path" ]; exit; }
[ -r "$path" ] && printf r
[ -w "$path" ] && printf w
[ -x "$path" ] && printf x
echo
found=
[ -z "$mime" ] || ! command -v file >/dev/null || found=$(file -b --mime-type --mime-encoding -- "$path" 2>/dev/null)
printf '%s\n' "${found%%"
"*}"
found=
# Some file systems have flags and no version.
[ -z "$flags" ] || ! command -v lsattr >/dev/null || found=$(lsattr -vd -- "$path" 2>/dev/null) ||
  found="- $(lsattr -d -- "$path" 2>/dev/null)"
printf '%s\n' "${found%%"
"*}"
if [ -z "$follow" ] && [ -L "$path" ]; then
  echo
  readlink -m -- "$path" 2>/dev/null || readlink -f -- "$path" || readlink -- "$path"
elif [ -n "$summer" ] && [ -f "$path" ] && [ -r "$path" ]; then
  exec "$summer" <"$path"
fi
