# shellcheck shell=sh
# Reads chrony. Nothing here can set the clock: chronyd runs only with -p or -Q.
export LC_ALL=C PATH="$PATH:/usr/sbin:/sbin"

section() {
  printf '\n== %s\n' "$1"
}

show() {
  [ ! -d /run/systemd/system ] || systemctl show -p Id,LoadState,ActiveState,UnitFileState "$@"
}

# Prints the text in which the daemon's options may stand, given what systemd shows of its units as input.
options() {
  while IFS= read -r line; do
    case $line in
      ExecStart=* | Environment=*) printf '%s\n' "$line" ;;
      EnvironmentFiles=*) file=${line#*=} && file=${file%% *} && [ -r "$file" ] && grep -v '^ *#' "$file" ;;
    esac
  done
} 2>/dev/null

survey() {
  section names
  uname -n
  hostname -I 2>/dev/null
  command -v chronyd >/dev/null || return 0
  section daemon
  daemon=$(chronyc -n -c -m 'timeout 1000' 'retries 1' tracking sources 2>&1)
  printf '%s\n' "$daemon"
  section units
  # systemd is slow to load a unit that does not run. If chronyd gave a tracking line, only the one that runs matters.
  case ${daemon%%[[:cntrl:]]*} in *,*,*,*,*,*) tracks=yes ;; *) tracks='' ;; esac
  set -- chronyd.service chrony.service
  for unit; do
    [ -z "$tracks" ] || [ ! -L "/run/systemd/units/invocation:$unit" ] || { set -- "$unit" && break; }
  done
  units=$(show -p ExecStart,Environment,EnvironmentFiles "$@") || return
  printf '%s\n\n' "$units"
  [ -n "$tracks" ] || show ntp.service ntpd.service ntpsec.service openntpd.service systemd-timesyncd.service || return
  section process
  for file in /run/chrony/chronyd.pid /run/chronyd.pid; do
    pid=''
    read -r pid <"$file"
    read -r name <"/proc/$pid/comm" && printf '%s\n' "$name"
  done 2>/dev/null
  section options
  given=$(printf '%s\n' "$units" | options)
  printf '%s\n' "$given"
  file=''
  case $given in *-f*) file=$(printf '%s\n' "$given" | grep -o "[ \"'=]-f */[^ ;\"']*" | tail -n 1) ;; esac
  if config=$(chronyd -p ${file:+-f "/${file#*/}"} 2>&1); then section config; else section refusal; fi
  printf '%s\n' "$config"
  printf '%s\n' "$config" | while read -r key folder; do
    [ "$key" != sourcedir ] || cat "$folder"/*.sources 2>/dev/null
  done
  return 0
}

# NUMBER DIRECTIVE... Asks one source for the time, in a chronyd that opens no port and leaves the clock alone.
ask() {
  number=$1
  shift
  echo "$number $(chronyd -Q -t 6 "$@" 2>&1 | grep -o 'wrong by [-0-9.]*')"
}
