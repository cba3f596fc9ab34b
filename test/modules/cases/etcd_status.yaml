# etcd's data is in a file system of the unit's own, since comparing its 128 MB of log is slow.
packages: [etcd-server, etcd-client]
cases:
  reads a cluster of one:
    given: |
      systemd-run -q --unit store -p Type=notify -p TemporaryFileSystem=/srv \
        /usr/bin/etcd --name one --data-dir /srv/data --quota-backend-bytes 4194304
    finally: systemctl stop store
    task: { etcd_status: { unit: store } }
    returns: ["r.healthy", "r.own.name == 'one'", "r.own.leader", "r.own.quota == 4194304", "r.alarms == []"]
  tells that there is no etcd:
    task: { etcd_status: { unit: store } }
    returns: ["not r.present", "r.own is none"]
