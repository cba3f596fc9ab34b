# shellcheck shell=sh
files /sys/devices/virtual/dmi/id/* /proc/1/cgroup /run/systemd/container /proc/xen/capabilities
present /.dockerenv /proc/xen /dev/kvm
section container
tr '\000' '\n' </proc/1/environ | grep '^container='
section modules
grep -E '^(kvm|vboxdrv|virtio) ' /proc/modules
section processors
grep -E '^(processor|Processor|vendor_id|Vendor|model name|cpu)[[:space:]]*:' /proc/cpuinfo
section flags
grep -m 1 '^flags' /proc/cpuinfo
section nproc
nproc || failed nproc
