# A resume gives a host that comes late the triage that was made without it.
- name: Check that this host was judged with the others
  assert:
    that: inventory_hostname in triage.hosts | default([])
    fail_msg: Ceph was judged while this host was away. Apply ceph-health again.
  when: ceph.present
