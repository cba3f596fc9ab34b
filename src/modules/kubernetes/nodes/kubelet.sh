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

# NAME. Whether a service has a file in any of systemd's folders, or runs although that was removed.
may_exist() {
  [ ! -L "/run/systemd/units/invocation:$1.service" ] || return 0
  for folder in /etc/systemd/system /etc/systemd/system.control /etc/systemd/system.attached \
    /run/systemd/system /run/systemd/system.control /run/systemd/system.attached /run/systemd/transient \
    /run/systemd/generator.early /run/systemd/generator /run/systemd/generator.late \
    /usr/local/lib/systemd/system /usr/lib/systemd/system /lib/systemd/system; do
    if [ -e "$folder/$1.service" ] || [ -L "$folder/$1.service" ]; then return 0; fi
    # What this user cannot see into is left to systemd.
    if [ -d "$folder" ] && [ ! -x "$folder" ]; then return 0; fi
  done
  return 1
}

# One empty line parts the units. systemd is slow to find that it has no such unit, so only the first is always asked for.
units() {
  [ -d /run/systemd/system ] || return 0
  first=$1
  for name; do
    shift
    if [ "$name" = "$first" ] || may_exist "$name"; then set -- "$@" "$name"; fi
  done
  timeout 10 systemctl show -p Id,LoadState,ActiveState,KillMode -- "$@"
}
