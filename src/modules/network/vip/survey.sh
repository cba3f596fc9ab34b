# shellcheck shell=sh
# Prints what decides who holds a virtual IP, in parts that each end with a NUL.
# The caller sets $config, and $always to be told of a host without that file too. It needs may-exist.sh.
# shellcheck disable=SC2154
PATH=$PATH:/usr/sbin:/sbin

# FILE DEPTH. As in keepalived, an include is a pattern, and relative to the file that has it.
print_config() (
  [ "$2" -lt 10 ] || { echo "the includes of $1 lead back to it" >&2 && exit 1; }
  [ -r "$1" ] || { echo "$1: Permission denied" >&2 && exit 1; }
  while read -r word rest || [ -n "$word" ]; do
    case $word in
      include | include[rmwba])
        rest=${rest#\"} && rest=${rest%%[\"\ #!]*}
        case $rest in /*) ;; *) rest=${1%/*}/$rest ;; esac
        for file in $rest; do [ ! -f "$file" ] || print_config "$file" $(($2 + 1)) || exit; done
        ;;
      auth_pass) ;;
      *) printf '%s %s\n' "$word" "$rest" ;;
    esac
  done <"$1"
)

unit() {
  [ ! -d /run/systemd/system ] || timeout 10 systemctl show -p LoadState,ActiveState,UnitFileState "$1"
}

# FILE. A file in a folder that cannot be entered only seems to be absent.
check_folder() {
  [ ! -d "${1%/*}" ] || [ -x "${1%/*}" ] || { echo "${1%/*}: Permission denied" >&2 && exit 1; }
}

part() {
  "$@" || exit
  printf '\0'
}

check_folder "$config"
if [ -e "$config" ]; then
  part print_config "$config" 0
elif may_exist keepalived && unit keepalived | grep -qx ActiveState=active; then
  echo "keepalived runs, but there is no $config; name its file" >&2 && exit 1
elif [ -n "$always" ]; then
  part :
else
  exit 0
fi
check_folder /etc/haproxy/haproxy.cfg
part uname -n
part timeout 10 ip -o address show
part timeout 10 ip -o link show
part timeout 10 ip neighbour show
part timeout 10 ss -Hltnp
part unit keepalived
part unit haproxy
# A process may end while it is being read.
grep -shE '^[0-9]+ \((keepalived|haproxy)\) ' /proc/[0-9]*/stat
printf '\0'
[ ! -e /etc/haproxy/haproxy.cfg ] || cat /etc/haproxy/haproxy.cfg
