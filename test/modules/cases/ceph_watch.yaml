# A sleep stands in for the daemon here. Real ones are watched in test/playbooks/ceph-health/.
cases:
  does not take a later run for the one that was started:
    given: |
      mkdir -p /var/lib/ceph/osd/ceph-1
      printf '[Service]\nExecStart=/bin/sleep 600\n' > /run/systemd/system/ceph-osd@.service
      systemctl daemon-reload; systemctl start ceph-osd@1
    finally: systemctl stop ceph-osd@1; rm -r /var/lib/ceph /run/systemd/system/ceph-*
    task: { ceph_watch: { name: osd.1, run: 86dec94e9a944f16ad5041aaec536439 }, failed_when: false }
    returns: ["'osd.1 died again' in r.msg"]
