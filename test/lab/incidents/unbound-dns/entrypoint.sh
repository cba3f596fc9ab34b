#!/bin/sh
# Stand-in for the pods' entry point: turns the records into Unbound's syntax, once, and runs it.
set -eu
mkdir -p /etc/unbound
cp /configmap/*.conf /etc/unbound/
gzip -dc /configmap/records.json.gz >/tmp/records.json
jq -r '.[] | ."ip-address" as $ip | (.hostname, .hostname + ".local") |
  "local-data: \"\(.) A \($ip)\"", "local-data-ptr: \"\($ip) \(.)\""' /tmp/records.json >/etc/unbound/records.conf
exec unbound -c /etc/unbound/unbound.conf
