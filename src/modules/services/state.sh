# shellcheck shell=sh
# What a rollback does to a unit, once its files are back.

# UNIT. A unit file that was put back may be older than the one that is loaded, and then systemd does
# not see that it needs a reload. So only a user who may not reload takes its word for that.
load_units() {
  systemctl daemon-reload 2>/dev/null || [ "$(systemctl show -p NeedDaemonReload -- "$1")" = NeedDaemonReload=no ] && return
  echo "systemd could not be made to load the restored $1" >&2
  return 1
}

# UNIT. `systemctl start` succeeds for most services before they have read their configuration.
stays_up() {
  first=$(systemctl show -p InvocationID -- "$1")
  sleep 0.5
  state=$(systemctl is-active -- "$1")
  case $state in
  active | reloading) [ "$(systemctl show -p InvocationID -- "$1")" = "$first" ] && return || state=restarting ;;
  esac
  echo "$1 does not stay up on the restored files: it is $state; see journalctl -u $1" >&2
  return 1
}

# UNIT. Whether it is between two tries, or systemd has given up on it.
keeps_failing() {
  case $(systemctl is-active -- "$1") in
  activating | failed) ;;
  *) return 1 ;;
  esac
}

# UNIT. The units that need it were running without it before the run, and go on so.
stop_alone() {
  case $(systemctl is-active -- "$1") in
  inactive | failed | unknown) ;;
  *) systemctl --job-mode=ignore-requirements stop -- "$1" ;;
  esac
}

# [SERVICE]. Calls act. systemd refuses to start a socket while its service runs, so that waits meanwhile.
act_without() {
  if [ $# = 0 ] || ! systemctl is-active --quiet -- "$1"; then
    act
  else
    systemctl --job-mode=ignore-requirements stop -- "$1" 2>/dev/null && act
    set -- "$1" $?
    systemctl start -- "$1" && return "$2"
  fi
}
