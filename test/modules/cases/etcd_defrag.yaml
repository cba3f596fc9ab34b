# etcd's data is in a file system of the unit's own, since comparing its 128 MB of log is slow.
packages: [etcd-server, etcd-client]
cases:
  shrinks the database:
    given: |
      systemd-run -q --unit store -p Type=notify -p TemporaryFileSystem=/srv \
        /usr/bin/etcd --name one --data-dir /srv/data
      yes | head -c 1000000 | etcdctl put key
      etcdctl put key small
      etcdctl compact --physical 3
    finally: systemctl stop store
    task: { etcd_defrag: { unit: store } }
    returns: ["r.before > 1000000"]
    leaves: etcdctl endpoint status -w json | jq -e '.[0].Status.dbSize < 500000'
    except:
      second_plan: etcd's count of free pages lags behind a compaction, so it cannot tell that there is nothing to gain
      undo: free pages cannot be put back
