# shellcheck shell=sh
# Reads chrony. Nothing here can set the clock: chronyd runs only with -p or -Q.
export LC_ALL=C PATH="$PATH:/usr/sbin:/sbin"

section() {
  printf '\n== %s\n' "$1"
}

# Prints the text in which the daemon's options may stand.
options() {
  systemctl show -p ExecStart,Environment chronyd.service chrony.service
  systemctl show -p EnvironmentFiles chronyd.service chrony.service | while IFS='= ' read -r _ file _; do
    [ ! -r "$file" ] || grep -v '^ *#' "$file"
  done
} 2>/dev/null

survey() {
  section names
  uname -n
  hostname -I 2>/dev/null
  command -v chronyd >/dev/null || return 0
  section units
  [ ! -d /run/systemd/system ] || systemctl show -p Id,LoadState,ActiveState,UnitFileState \
    chronyd.service chrony.service ntp.service ntpd.service ntpsec.service openntpd.service systemd-timesyncd.service ||
    return
  section process
  for file in /run/chrony/chronyd.pid /run/chronyd.pid; do
    cat "/proc/$(cat "$file")/comm"
  done 2>/dev/null
  section options
  given=$(options)
  printf '%s\n' "$given"
  file=$(printf '%s\n' "$given" | grep -o "[ \"'=]-f */[^ ;\"']*" | tail -n 1)
  if config=$(chronyd -p ${file:+-f "/${file#*/}"} 2>&1); then section config; else section refusal; fi
  printf '%s\n' "$config"
  printf '%s\n' "$config" | while read -r key folder; do
    [ "$key" != sourcedir ] || cat "$folder"/*.sources 2>/dev/null
  done
  section daemon
  chronyc -n -c -m 'timeout 1000' 'retries 1' tracking sources 2>&1
  return 0
}

# NUMBER DIRECTIVE... Asks one source for the time, in a chronyd that opens no port and leaves the clock alone.
ask() {
  number=$1
  shift
  echo "$number $(chronyd -Q -t 6 "$@" 2>&1 | grep -o 'wrong by [-0-9.]*')"
}
