# shellcheck shell=sh
section pci
briefly lspci -D
cd /sys/block || exit 0
set --
for name in size removable dm/name device/vendor device/model device/serial device/sas_address device/sas_device_handle \
  queue/rotational queue/scheduler queue/logical_block_size queue/discard_granularity queue/discard_max_hw_bytes; do
  set -- "$@" ./*/$name
done
files "$@" ./*/*/start ./*/*/size
links ./* ./*/slaves/* ./*/holders/* ./*/*/holders/* /dev/disk/by-id/* /dev/disk/by-uuid/* /dev/disk/by-label/*
