#!/bin/sh
# runc.sh ARG...: runc, for a host that lacks CAP_MKNOD. runc fails on a capability that it cannot
# give. It also mounts a fresh /proc and /sys, which must stay as read-only as the host's own, and
# from 1.2 on it makes a volume writable even if its source is not.
set -eu
edit() {
  edited=$(jq -c "$2" "$1")
  printf '%s\n' "$edited" >"$1"
}
no_mknod='(.capabilities // empty)[] -= ["CAP_MKNOD"]'
previous=
for argument; do
  case $previous in
    --process) edit "$argument" "$no_mknod" ;;
    --bundle)
      edit "$argument/config.json" ".process |= ($no_mknod)"'
        | .linux.readonlyPaths |= (. + ["/proc/sys", "/proc/sysrq-trigger", "/proc/irq", "/proc/bus"] | unique)
        | (.mounts[] | select(.type == "sysfs" or (.source // "" | test("^/(proc|sys)(/|$)"))).options)
          |= . - ["rw", "ro"] + ["ro"]'
      ;;
  esac
  previous=$argument
done
exec /usr/sbin/runc "$@"
