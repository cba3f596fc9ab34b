# A sleep stands in for the daemon here. Real ones are restarted in test/playbooks/ceph-health/.
cases:
  starts a daemon that has used up its start limit:
    given: |
      mkdir -p /var/lib/ceph/osd/ceph-1
      printf '[Unit]\nStartLimitIntervalSec=1h\nStartLimitBurst=1\n[Service]\nExecStart=/bin/sh -c "test -e /case/well && exec sleep 600"\n' \
        > /run/systemd/system/ceph-osd@.service
      systemctl daemon-reload; systemctl start ceph-osd@1
      until systemctl -q is-failed ceph-osd@1; do sleep 0.1; done
      touch well
    finally: systemctl stop ceph-osd@1; rm -r /var/lib/ceph /run/systemd/system/ceph-*
    task: { ceph_restart: { name: osd.1, from: failed } }
    returns: [r.run | length == 32]
    leaves: systemctl is-active ceph-osd@1
    except: { undo: nobody wants a daemon dead again }
