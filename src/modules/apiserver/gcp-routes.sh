# shellcheck shell=sh
# Prints what decides where a GCP master sends the virtual IP's traffic, one NAME=VALUE a line.
# The caller sets $vip, which may be empty, and $port. It follows kubectl.sh.
# shellcheck disable=SC2154
PATH=$PATH:/usr/sbin:/sbin

command -v systemctl >/dev/null || exit 0
# The second is the older service, which knows no downfiles.
for unit in openshift-gcp-routes gcp-routes ''; do
  [ -n "$unit" ] || exit 0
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

for folder in /run/cloud-routes /run/gcp-routes; do
  [ -d "$folder" ] || continue
  echo "downfile=$folder/$vip.down"
  [ ! -e "$folder/$vip.down" ] || echo down=yes
  break
done

rules=$(iptables -w -t nat -S) || exit
printf '%s\n' "$rules" | grep -e '-j gcp-vips' -e '^-A gcp-vips'

command -v curl >/dev/null || {
  echo "curl is not installed" >&2
  exit 1
}
curl --silent --insecure --noproxy '*' --max-time "$seconds" --write-out '\nreadyz=%{http_code}\n' \
  "https://localhost:$port/readyz" || :
