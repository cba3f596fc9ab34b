description: An OSD that was stopped cleanly is left alone, and the check fails
extends: healthy.yaml

answers:
  - task: Ask Ceph and systemd
    hosts: ncn-s002
    result:
      units: [{ name: osd.1, unit: ceph-osd@1.service, fsid: null, state: stopped, result: success, run: 5a62, age: 900, hold: null }]

expect:
  exit: 1
  findings: []
  changed: []
  failed:
    - { task: Check that a restart can do something for what is wrong, says: [somebody may have stopped it, -e restart=osd.1] }
