# Prints what a host has of Ceph, in paragraphs of NAME=VALUE: one for the host, then one for each daemon.
# Daemons are found by their folders, since systemd forgets a unit that is stopped.

show_daemon() {
  printf '\nDaemon=%s\nUnit=%s\nFsid=%s\n' "$1" "$2" "$3"
  timeout 10 systemctl show -p LoadState -p UnitFileState -p ActiveState -p SubState -p Result \
    -p InvocationID -p InactiveExitTimestampMonotonic -- "$2" || exit
  [ -z "$3" ] || ! in_maintenance "$3" || echo Maintenance=yes
}

survey_ceph() {
  fsid=
  if [ -e /etc/ceph/ceph.conf ]; then
    echo Configured=yes
    while IFS="= 	" read -r key value _ || [ -n "$key" ]; do
      [ "$key" != fsid ] || fsid=$value
    done </etc/ceph/ceph.conf || exit
  fi
  read -r uptime _ </proc/uptime
  printf 'Fsid=%s\nUptime=%s\nHostname=%s\n' "$fsid" "$uptime" "$(uname -n)"
  [ -d /run/systemd/system ] && [ -d /var/lib/ceph ] || return 0
  # A folder that cannot be listed would look like one with no daemons.
  for folder in /var/lib/ceph /var/lib/ceph/*-*-*-*-* /var/lib/ceph/mon /var/lib/ceph/mgr /var/lib/ceph/osd /var/lib/ceph/mds; do
    [ ! -d "$folder" ] || ls "$folder" >/dev/null || exit
  done

  # No daemon's own folder is touched, as it may be on a dead disk.
  for type in mon mgr osd mds; do
    for folder in /var/lib/ceph/*-*-*-*-*/"$type".*; do
      name=${folder##*/} cluster=${folder%/*}
      cluster=${cluster##*/}
      [ "$name" = "$type.*" ] || show_daemon "$name" "ceph-$cluster@$name.service" "$cluster"
    done
    for folder in /var/lib/ceph/"$type"/ceph-*; do
      id=${folder#/var/lib/ceph/*/ceph-}
      [ "$id" = "*" ] || show_daemon "$type.$id" "ceph-$type@$id.service" ""
    done
  done
}

# That is what `ceph orch host maintenance enter` leaves on a host.
in_maintenance() {
  case $(timeout 10 systemctl is-enabled "ceph-$1.target" 2>/dev/null) in
    masked*) ;;
    disabled) ! timeout 10 systemctl is-active -q "ceph-$1.target" ;;
    *) return 1 ;;
  esac
}
