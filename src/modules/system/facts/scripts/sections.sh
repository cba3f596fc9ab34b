# shellcheck shell=sh
# A script of facts prints sections, each a NUL and its name on one line, then its text. One that fails is just empty.
section() { printf '\000%s\n' "$1"; }
show() { while IFS= read -r line || [ -n "$line" ]; do printf '%s\n' "$line"; done <"$1"; }
# A dead name server or file server is often the very incident, so neither may hold up the facts.
briefly() { timeout -s KILL 3 "$@"; }
admin() { PATH=$PATH:/usr/sbin:/sbin command "$@"; }
# Each line of these files, after the file's name and a colon.
files() { section files && grep -s '' /dev/null "$@"; }
links() { section links && LC_ALL=C QUOTING_STYLE=literal ls -ld -- "$@"; }
present() {
  section present
  for path; do [ ! -e "$path" ] || printf '%s\n' "$path"; done
}
exec 2>/dev/null
