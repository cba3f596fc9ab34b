description: A service's cluster is shrunk inside its pods, the leader last, and the etcd of Kubernetes is left alone
extends: healthy.yaml
flags: { limit: ncn-m001 }

answers:
  - task: Glance at the services' clusters
    result:
      clusters: [{ name: services/bss-etcd, clear: false, pods: [services/bss-etcd-0, services/bss-etcd-1], down: [] }]
  - task: [Ask the members of services/bss-etcd, Ask in its other pods, Wait until every member serves]
    result:
      cluster_id: 5d1b0e0c2a6f3c11
      healthy: true
      no_quorum: null
      troubles: []
      alarms: [NOSPACE]
      full: []
      fill: 101
      defrag_warnings: ["Online defragmentation has known faults in etcd 3.5.16: an error meanwhile makes etcd panic."]
      etcdctl: /usr/bin/etcdctl
      container: etcd
      environment: { PATH: /usr/bin }
      own: { name: bss-etcd-0, leader: true }
      members:
        - { name: bss-etcd-0, learner: false, url: "http://bss-etcd-0:2379" }
        - { name: bss-etcd-1, learner: false, url: "http://bss-etcd-1:2379" }
  - task: Ask in its other pods
    result: { own: { name: bss-etcd-1, leader: false } }
  - task: Save a snapshot of services/bss-etcd, which a rollback keeps
    result: { revision: 70 }
  - task: [Drop the history of its keys, Defragment services/bss-etcd-0, Defragment services/bss-etcd-1]
  - task: Wait until every member serves
    result: { fill: 20 }
  - task: [Disarm the alarm, Put and delete a key through each member]
  - task: Check that the alarm stays away
    result: { healthy: true, alarms: [] }

expect:
  exit: 0
  findings: ["services/bss-etcd: etcd's NOSPACE alarm is raised, at 101% of the quota"]
  changed:
    - { task: "Save a snapshot of services/bss-etcd, which a rollback keeps", args: { pod: services/bss-etcd-1 } }
    - { task: Drop the history of its keys, args: { revision: 70 } }
    - Defragment services/bss-etcd-1
    - Defragment services/bss-etcd-0
    - { task: Disarm the alarm, args: { pod: services/bss-etcd-1 } }
  ran:
    - { task: Name the faults of this version, says: etcd 3.5.16 }
    - task: Put and delete a key through each member
      args:
        - namespace: services
          pod: bss-etcd-0
          command: >-
            env PATH=/usr/bin  ETCDCTL_API=3 ETCDCTL_ENDPOINTS=http://bss-etcd-0:2379
            sh -c 'etcdctl put /runbook/check ok && etcdctl del /runbook/check'
        - pod: bss-etcd-0
    - Check that the alarm stays away
