# shellcheck shell=sh
# last_start FILE prints when the newest HAProxy process that names FILE began, in seconds since the epoch.
# A reload starts a new worker, so that is when the file was last read. It prints nothing if there is none.
last_start() {
  boot=$(sed -n 's/^btime //p' /proc/stat) && ticks=$(getconf CLK_TCK) || return
  grep -lsxzF -e "$1" /proc/[0-9]*/cmdline | while read -r arguments; do
    read -r status 2>/dev/null <"${arguments%/*}/stat" || continue
    case $status in *' (haproxy'*) ;; *) continue ;; esac
    started=$(echo "${status##*) }" | cut -d ' ' -f 20)
    echo "$((boot + started / ticks))"
  done | sort -n | tail -n 1
}
