description: A master with no etcd stops the fix on every host
extends: incident.yaml
hosts:
  masters: [ncn-m001, ncn-m002, ncn-m003, ncn-m004]

answers:
  - task: Ask etcd's members
    hosts: ncn-m004
    result:
      present: false
      absence: "This host has no etcd: no process, unit or static pod."
      cluster_id: null
      own: null
      alarms: []
      members: []

expect:
  exit: 1
  changed: []
  ran: [{ task: Say that there is no etcd, hosts: ncn-m004 }]
  failed: [{ task: Check that this host has a member, hosts: ncn-m004, says: This host has no etcd member }]
