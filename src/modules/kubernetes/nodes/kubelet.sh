# shellcheck shell=sh
# Each function prints lines of the form "KEY VALUE". `units` needs may-exist.sh.

first_line() {
  value=
  [ ! -r "$2" ] || read -r value <"$2"
  printf '%s %s\n' "$1" "$value"
}

machine() {
  first_line hostname /proc/sys/kernel/hostname
  first_line machine_id /etc/machine-id
  first_line uuid /sys/class/dmi/id/product_uuid
  first_line boot_id /proc/sys/kernel/random/boot_id
  first_line process /proc/1/stat
}

addresses() {
  sed -n '/host LOCAL/{x;s/.*-- /address /p;}; h' /proc/net/fib_trie
  [ ! -r /proc/net/if_inet6 ] || sed 's/ .*//; s/..../&:/g; s/:$//; s/^/address /' /proc/net/if_inet6
}

# Every kubelet makes device-plugins there, whatever its --root-dir.
kubelet_signs() {
  folder=/var/lib/kubelet
  if [ -d $folder/pods ] || [ -d $folder/device-plugins ] || { [ -d $folder ] && [ ! -x $folder ]; }; then
    echo "sign $folder"
  fi
}

# One empty line parts the units. Only the first is asked for even if it has no file.
units() {
  [ -d /run/systemd/system ] || return 0
  first=$1
  for name; do
    shift
    if [ "$name" = "$first" ] || may_exist "$name"; then set -- "$@" "$name"; fi
  done
  timeout 10 systemctl show -p Id,LoadState,ActiveState,KillMode -- "$@"
}
