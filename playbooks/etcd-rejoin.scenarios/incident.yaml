description: A member that crashes again on damaged data is replaced, and a rollback only puts the unit files back
extends: healthy.yaml

answers:
  - task: [Ask etcd's members, Ask etcd's members again]
    result: { troubles: [ncn-m003 takes no connections], fault: null, remedy: none }
  - task: [Ask etcd's members, Read its settings back, Wait until it serves or crashes, Ask etcd's members again]
    hosts: ncn-m003
    result:
      fault: 'ncn-m003 has crashed: its data is damaged. Its log says "walpb: crc mismatch".'
      remedy: replace
      obstacle: null
      own: { started: true, healthy: false }
      unit:
        name: etcd
        running: false
        crashed: true
        run: 0a125be4
        files: [/etc/systemd/system/etcd.service]
        cluster_state: new
        new_state: (initial-cluster-state[= ])new\b
        forces_new_cluster: false
        join_obstacle: null
  - task: [Have systemd read the unit as it now is, "Start etcd, which a rollback leaves running", Have it join the existing cluster]
  - task: Wait until it serves or crashes
    play: Try the member as it is
    attempts: [{ unit: { run: 0a125be4 } }, { unit: { run: bcba9c3b } }]
  - task: Save a snapshot, remove the member, set its data aside, and add it again
    result: { snapshot: /var/lib/etcd/member.broken-1/snapshots/330985a37cc04c72-revision-1.db }
  - task: Look for CSM's template of the unit
    result: { stat: { exists: true } }
  - task: Read its settings back
    play: Replace the member
    result: { unit: { cluster_state: existing, run: bcba9c3b } }
  - task: Wait until it serves or crashes
    play: Replace the member
    result: { fault: null, remedy: none, own: { healthy: true }, unit: { running: true, crashed: false, run: null } }
  - task: Wait until every member serves
    result: { healthy: true, alarms: [], own: { learner: false }, etcdctl: /usr/bin/etcdctl, environment: {} }
  - task: Put and delete a key through this host's member

expect:
  exit: 0
  findings: [{ hosts: ncn-m003, says: its data is damaged }]
  changed:
    - { task: Have systemd read the unit as it now is, hosts: ncn-m003 }
    - task: Start etcd, which a rollback leaves running
      hosts: ncn-m003
      command: systemctl reset-failed etcd; systemctl restart --no-block etcd
    - task: Save a snapshot, remove the member, set its data aside, and add it again
      hosts: ncn-m003
      args: { force: false }
    - task: Have it join the existing cluster
      args: [{ path: /etc/systemd/system/etcd.service }, { path: /srv/cray/resources/common/etcd/etcd.service }]
    - Have systemd read the unit as it now is
    - Start etcd, which a rollback leaves running
  ran:
    - { task: Wait until it serves or crashes, play: Try the member as it is, attempts: 2 }
    - { task: Say where the snapshot is, says: member.broken-1 }
    - { task: Put and delete a key through this host's member, hosts: ncn-m003 }

afterwards:
  - command: rollback
    expect:
      exit: 0
      rolled_back:
        - Have it join the existing cluster
        - Have systemd read the unit as it now is
        - Have systemd read the unit as it now is
