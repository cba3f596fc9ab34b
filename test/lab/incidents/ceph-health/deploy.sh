#!/bin/sh
# deploy-ceph keys DAEMON...: makes the keys of the clients and of these daemons.
# deploy-ceph packages DAEMON...: sets daemons up and starts them, under the units of Debian's packages.
# deploy-ceph FSID DAEMON...: the same under cephadm's names, but with no container.
set -eu
layout=$1
shift
keys=/etc/ceph/all.keyring

if [ "$layout" = keys ]; then
  add() { ceph-authtool "$keys" --gen-key -n "$@"; }
  ceph-authtool --create-keyring "$keys"
  add client.admin --cap mon 'allow *' --cap mgr 'allow *' --cap osd 'allow *' --cap mds 'allow *'
  cp "$keys" /etc/ceph/ceph.client.admin.keyring
  add client.ro --cap mon 'allow r' --cap mgr 'allow r' --cap osd 'allow r' --cap mds 'allow r'
  add mon. --cap mon 'allow *'
  for daemon; do
    case $daemon in
      mgr.*) add "$daemon" --cap mon 'allow profile mgr' --cap osd 'allow *' --cap mds 'allow *' ;;
      osd.*) add "$daemon" --cap mon 'allow profile osd' --cap mgr 'allow profile osd' --cap osd 'allow *' ;;
      mds.*) add "$daemon" --cap mon 'allow profile mds' --cap mgr 'allow profile mds' --cap osd 'allow *' --cap mds allow ;;
    esac
  done
  exit
fi

id ceph >/dev/null 2>&1 || useradd --system ceph
install -d -o ceph /run/ceph /var/log/ceph /var/lib/ceph/crash
for daemon; do
  type=${daemon%%.*} id=${daemon#*.}
  if [ "$layout" = packages ]; then
    data=/var/lib/ceph/$type/ceph-$id unit=ceph-$type@$id target=ceph-$type.target
  else
    data=/var/lib/ceph/$layout/$daemon unit=ceph-$layout@$daemon target=ceph-$layout.target
    mkdir -p "/run/ceph/$layout"
  fi
  mkdir -p "$data"
  case $type in
    mon) ceph-mon --mkfs -i "$id" --mon-data "$data" --monmap /etc/ceph/monmap --keyring "$keys" ;;
    *) cp "$keys" "$data/keyring" ;;
  esac
  [ "$type" != osd ] ||
    ceph-osd --mkfs -i "$id" --osd-data "$data" --no-mon-config --osd-uuid "00000000-0000-4000-8000-00000000000$id"
  [ "$layout" = packages ] ||
    echo "mkdir -p /run/ceph/$layout; exec ceph-$type -f -i $id --$type-data $data --keyring $data/keyring --run-dir /run/ceph/$layout" >"$data/unit.run"
  chown -R ceph "$data"
  systemctl -q enable --now "$target" "$unit"
done
