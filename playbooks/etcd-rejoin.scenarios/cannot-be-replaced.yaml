description: A member is not removed if something would keep the new one from starting
extends: incident.yaml

answers:
  - task: Ask etcd's members
    hosts: ncn-m003
    result: { obstacle: "cannot replace ncn-m003: its log is outside its data folder, in /wal" }

expect:
  exit: 1
  changed: []
  failed: [{ task: Check that it can be replaced, hosts: ncn-m003, says: This run cannot replace ncn-m003 }]
