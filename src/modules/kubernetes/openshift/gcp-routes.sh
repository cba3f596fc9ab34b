# shellcheck shell=sh
# Prints what decides where a GCP master sends the virtual IP's traffic, one NAME=VALUE a line.
# The caller sets $vip, which may be empty, and $port. It follows kubectl.sh, readyz.sh and may-exist.sh.
# shellcheck disable=SC2154
PATH=$PATH:/usr/sbin:/sbin

# Without systemd there is no such service. With it, a missing systemctl is a failure to look.
[ -d /run/systemd/system ] || exit 0
# The second is the older service, which knows no downfiles.
for unit in openshift-gcp-routes gcp-routes ''; do
  [ -n "$unit" ] || exit 0
  may_exist "$unit" || continue
  shown=$(systemctl show --property LoadState,ActiveState,ConditionResult,ConditionTimestampMonotonic "$unit") || exit
  case $shown in
    *LoadState=not-found*) ;;
    # The image has the unit on every platform, and a condition keeps it from starting on the others.
    *ConditionResult=no*ConditionTimestampMonotonic=[1-9]*) ;;
    *) break ;;
  esac
done
printf 'unit=%s\n%s\n' "$unit" "$shown"

if [ -z "$vip" ]; then
  name=$(kubeconfig_host) || exit
  vip=$(getent ahostsv4 "$name" | { read -r address _ && echo "$address"; }) || {
    echo "$name, the server of $kubeconfig, has no address" >&2
    exit 1
  }
fi
echo "vip=$vip"

# The service makes its folder when it starts. If it has not since the boot, only its script names the folder.
will_make() {
  case $shown in *ActiveState=active*) return 1 ;; esac
  for word in $(systemctl show --value --property ExecStart "$unit"); do
    [ -f "${word#path=}" ] && grep -qsF -e "$1" -- "${word#path=}" && return
  done
  return 1
}

for folder in /run/cloud-routes /run/gcp-routes; do
  [ -d "$folder" ] || will_make "$folder" || continue
  echo "downfile=$folder/$vip.down"
  [ ! -e "$folder/$vip.down" ] || echo down=yes
  break
done

# Since OpenShift 4.18 the rules are in an nft table, which goes when the service stops.
tables='' nft=missing
if command -v nft >/dev/null; then
  tables=$(nft list tables 2>&1) && nft=listed || nft=failed
fi
if printf '%s\n' "$tables" | grep -qx 'table ip gcp-vips'; then
  table=$(nft --json list table ip gcp-vips) || exit
  printf 'nft=%s\n' "$table"
elif command -v iptables >/dev/null; then
  rules=$(iptables -w -t nat -S) || exit
  ! printf '%s\n' "$rules" | grep -e '-j gcp-vips' -e '^-A gcp-vips' || nft=unused
elif [ "$nft" = missing ]; then
  echo "neither nft nor iptables is installed" >&2
  exit 1
fi
if [ "$nft" = failed ]; then
  echo "nft list tables failed: $tables" >&2
  exit 1
fi

ask_readyz "$port" "$seconds" || exit
printf 'health=%s\n%s\n' "$health" "$answer"
