# A real Ceph is read in test/playbooks/ceph-health/.
cases:
  tells that there is no Ceph:
    task: { ceph_status: { stopping: [osd.1] } }
    returns: [not r.present, r.cluster is none, not r.healthy, not r.ok_to_stop]
  lists the units of both kinds where Ceph cannot be asked:
    given: |
      mkdir -p /etc/ceph /var/lib/ceph/a-b-c-d-e/osd.1 /var/lib/ceph/o-t-h-e-r/osd.7 /var/lib/ceph/mon/ceph-a
      printf '[global]\n\tfsid = a-b-c-d-e' > /etc/ceph/ceph.conf
      for unit in a-b-c-d-e o-t-h-e-r mon; do
        printf '[Service]\nExecStart=/bin/sleep 600\n' > /run/systemd/system/ceph-$unit@.service
      done
      systemctl daemon-reload; systemctl start ceph-a-b-c-d-e@osd.1
    finally: systemctl stop ceph-a-b-c-d-e@osd.1; rm -r /etc/ceph /var/lib/ceph /run/systemd/system/ceph-*
    task: { ceph_status: }
    returns:
      - r.units | map(attribute='unit') | list == ['ceph-mon@a.service', 'ceph-a-b-c-d-e@osd.1.service']
      - r.units | map(attribute='state') | list == ['stopped', 'running']
      - r.problem == 'the host has no ceph command'
      - not r.hangs
