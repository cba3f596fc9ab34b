# shellcheck shell=sh
# systemd is slow to find that it has no such unit, and this takes no process.

# NAME. Whether a service has a file in any of systemd's folders, or runs although that was removed.
may_exist() {
  [ ! -L "/run/systemd/units/invocation:$1.service" ] || return 0
  # An older systemd makes no such link.
  for folder in /sys/fs/cgroup /sys/fs/cgroup/systemd; do
    [ ! -d "$folder/system.slice/$1.service" ] || return 0
  done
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
