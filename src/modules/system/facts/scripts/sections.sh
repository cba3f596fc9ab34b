# shellcheck shell=sh
# A script of facts prints sections, each a NUL and its name on one line, then its text.
section() { printf '\000%s\n' "$1"; }
# Follows a probe that has failed, where its empty text would read as an answer. The facts from it are left out.
failed() { section "failed $1"; }
show() { while IFS= read -r line || [ -n "$line" ]; do printf '%s\n' "$line"; done <"$1"; }
# A dead name server or file server is often the very incident, so neither may hold up the facts.
briefly() { timeout -s KILL 3 "$@"; }
admin() { PATH=$PATH:/usr/sbin:/sbin command "$@"; }
# FUNCTION PATH... Calls it with a part of the paths at a time, as they may be too many for one command line.
in_parts() {
  call=$1 && shift
  while [ $# -gt 4000 ]; do
    count=0 part=
    while [ $((count += 1)) -le 4000 ]; do part="$part \"\${$count}\""; done
    eval "$call $part"
    shift 4000
  done
  "$call" "$@"
}
# Each line of these files, after the file's name and a colon.
files() { section files && in_parts print_lines "$@"; }
print_lines() { grep -s '' /dev/null "$@"; }
links() { section links && in_parts print_links "$@"; }
print_links() { LC_ALL=C QUOTING_STYLE=literal ls -ld -- "$@"; }
present() {
  section present
  for path; do [ ! -e "$path" ] || printf '%s\n' "$path"; done
}
exec 2>/dev/null
