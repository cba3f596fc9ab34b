# shellcheck shell=sh
section addresses
admin ip -o address show || failed addresses
section route
admin ip -6 route show default
section local
admin ip -4 route show table local
admin ip -6 route show table local
cd /sys/class/net || exit
set --
for name in address mtu operstate type speed flags bridge/bridge_id bridge/stp_state bonding/slaves bonding/mode \
  bonding/miimon bonding/lacp_rate bonding/primary bonding/all_slaves_active bonding_slave/perm_hwaddr; do
  set -- "$@" ./*/$name
done
files "$@"
links ./*/device ./*/device/driver/module ./*/brif/*
admin ethtool --version >/dev/null || exit 0
for device in *; do
  section "ethtool $device"
  admin ethtool -k "$device"
  section "clock $device"
  admin ethtool -T "$device"
done
