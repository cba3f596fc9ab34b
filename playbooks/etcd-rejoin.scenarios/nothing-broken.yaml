description: Under --force no member that serves is touched, and a master with no etcd is named
extends: healthy.yaml
flags: { force: true }

answers:
  - task: Ask etcd's members
    hosts: ncn-m003
    result: { present: false, cluster_id: null, absence: "This host has no etcd: no process, unit or static pod." }

expect:
  exit: 1
  changed: []
  ran: [{ task: Say that there is no etcd, hosts: ncn-m003 }]
  failed: [{ task: Check that there is a member to bring back, says: none is started or replaced }]
