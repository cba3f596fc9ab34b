description: A host that was away when Ceph was judged does not pass on the others' verdict
extends: healthy.yaml

answers:
  - { task: Ask Ceph and systemd, hosts: ncn-s002, unreachable: true }

expect:
  exit: 1
  failed: [{ task: Ask Ceph and systemd, hosts: ncn-s002 }]

afterwards:
  - command: resume
    answers:
      - { task: Ask Ceph and systemd, hosts: ncn-s002, unreachable: false }
    expect:
      exit: 1
      changed: []
      failed: [{ task: Check that this host was judged with the others, hosts: ncn-s002, says: Apply ceph-health again }]
