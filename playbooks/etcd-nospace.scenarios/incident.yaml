description: A snapshot comes first, the leader is defragmented last, and the alarm is disarmed once the databases fit
extends: healthy.yaml

answers:
  - task: Ask etcd's members
    result:
      alarms: [NOSPACE]
      fill: 106
      defrag_warnings: ["Online defragmentation has known faults in etcd 3.5.16: an error meanwhile makes etcd panic."]
  - task: Save a snapshot, which a rollback keeps
    result: { revision: 13 }
  - task: [Drop the history of the keys, Defragment the member, Disarm the alarm, Put and delete a key through this host's member]
  - task: Wait until every member serves
    result: { healthy: true, own: {}, fill: 94, alarms: [NOSPACE], environment: {}, members: [{ name: ncn-m001, quota: 2147483648 }] }
  - task: Check that the alarm stays away
    result: { healthy: true, alarms: [] }

expect:
  exit: 0
  findings: [{ hosts: masters, says: "NOSPACE alarm is raised, at 106% of the quota" }]
  changed:
    - { task: "Save a snapshot, which a rollback keeps", hosts: ncn-m001 }
    - { task: Drop the history of the keys, hosts: ncn-m001, args: { revision: 13, alarm: NOSPACE } }
    - { task: Defragment the member, hosts: ncn-m001, args: { alarm: NOSPACE } }
    - { task: Defragment the member, hosts: ncn-m003 }
    - { task: Defragment the member, hosts: ncn-m002, play: Defragment the leader }
    - { task: Disarm the alarm, hosts: ncn-m001 }
  ran:
    - { task: Name the faults of this version, says: etcd 3.5.16 }
    - task: Put and delete a key through this host's member
      hosts: ncn-m001
      command: etcdctl put /runbook/ncn-m001 ok && etcdctl del /runbook/ncn-m001
    - { task: Put and delete a key through this host's member, hosts: [ncn-m002, ncn-m003] }
    - Check that the alarm stays away
