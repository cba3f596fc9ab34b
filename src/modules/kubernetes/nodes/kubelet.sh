# shellcheck shell=sh
# Each function prints lines of the form "KEY VALUE".

first_line() {
  value=
  [ ! -r "$2" ] || read -r value <"$2"
  printf '%s %s\n' "$1" "$value"
}

machine() {
  printf 'hostname %s\n' "$(uname -n)"
  first_line machine_id /etc/machine-id
  first_line uuid /sys/class/dmi/id/product_uuid
  first_line boot_id /proc/sys/kernel/random/boot_id
  first_line process /proc/1/stat
}

addresses() {
  grep -B 1 'host LOCAL' /proc/net/fib_trie | sed -n 's/.*-- /address /p'
  [ ! -r /proc/net/if_inet6 ] || sed 's/ .*//; s/..../&:/g; s/:$//; s/^/address /' /proc/net/if_inet6
}

# Every kubelet makes device-plugins there, whatever its --root-dir.
kubelet_signs() {
  folder=/var/lib/kubelet
  if [ -d $folder/pods ] || [ -d $folder/device-plugins ] || { [ -d $folder ] && [ ! -x $folder ]; }; then
    echo "sign $folder"
  fi
}

# One empty line parts the units.
units() {
  [ -d /run/systemd/system ] || return 0
  timeout 10 systemctl show -p Id,LoadState,ActiveState,KillMode -- "$@"
}
