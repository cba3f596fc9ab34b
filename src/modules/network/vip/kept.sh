# shellcheck shell=sh
PATH=$PATH:/usr/sbin:/sbin

# is_kept ADDRESS DEVICE MAC. Has the kernel send ARP requests for the address to that host alone.
is_kept() {
  ip neighbour replace "$1" dev "$2" lladdr "$3" nud probe || return
  for _ in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20; do
    entry=$(ip neighbour show to "$1" dev "$2")
    case $entry in *PROBE*) sleep 0.2 ;; *) break ;; esac
  done
  ip neighbour del "$1" dev "$2"
  case $entry in *REACHABLE*) return ;; esac
  echo "$3 does not answer for $1, so this host may be its last holder, and keeps it" >&2
  return 1
}
