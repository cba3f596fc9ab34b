description: The hosts are said to have no Ceph, and --force changes nothing
hosts:
  storage: [ncn-s001]
flags: { force: true }

answers:
  - task: Ask Ceph and systemd
    result: { present: false }

expect:
  exit: 1
  findings: []
  changed: []
  ran: [Say that there is no Ceph]
  failed:
    - { task: Check that there is a Ceph, says: No host of this run has Ceph }
