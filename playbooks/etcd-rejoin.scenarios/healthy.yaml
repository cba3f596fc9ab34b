description: Every member serves
hosts:
  masters: [ncn-m001, ncn-m002, ncn-m003]

answers:
  - task: Ask etcd's members
    result:
      present: true
      cluster_id: 330985a37cc04c72
      other: null
      split: null
      no_quorum: null
      troubles: []
      alarms: []
      fault: null
      remedy: none

expect:
  exit: 0
  findings: []
  changed: []
