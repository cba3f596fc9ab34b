#!/bin/sh
# prepare-kubelet.sh: stand-ins for what kubelet wants of the kernel, which is the machine's.
set -eu
grep -qsx runbook-lab /run/systemd/container || { echo "this runs only on a lab host" >&2 && exit 1; }
ln -sf null /dev/kmsg
# kubelet starts only if these have its values. Plain files cover them, so the real ones stay as they are.
mkdir -p /run/kubelet-sysctls
while read -r name value; do
  file=/run/kubelet-sysctls/${name##*/}
  [ ! -e "$file" ] || continue
  echo "$value" >"$file"
  mount --bind -o ro "$file" "/proc/sys/$name"
done <<END
vm/overcommit_memory 1
vm/panic_on_oom 0
kernel/panic 10
kernel/panic_on_oops 1
kernel/keys/root_maxkeys 1000000
kernel/keys/root_maxbytes 25000000
END
