description: Each service's cluster that cannot be judged or shrunk is named with its cause
extends: healthy.yaml
flags: { limit: ncn-m001 }

answers:
  - task: Glance at the services' clusters
    result:
      clusters:
        - { name: services/bos, clear: false, pods: [services/bos-0], down: [] }
        - { name: services/bss, clear: false, pods: [services/bss-0, services/bss-1], down: [] }
        - { name: services/fas, clear: false, pods: [services/fas-0], down: [] }
        - { name: services/uas, clear: false, pods: [services/uas-0], down: [] }
  - task:
      - Ask the members of services/bos
      - Ask the members of services/bss
      - Ask the members of services/fas
      - Ask the members of services/uas
    result: { cluster_id: 5d1b0e0c2a6f3c11, no_quorum: null, troubles: [], alarms: [NOSPACE], full: [], own: {} }
  - { task: Ask the members of services/bos, result: { no_quorum: etcd has lost its quorum } }
  - { task: Ask in its other pods, result: { cluster_id: 7e27652122e8b2ae, own: {} } }
  - { task: Ask the members of services/fas, result: { alarms: [CORRUPT, NOSPACE] } }
  - { task: Ask the members of services/uas, result: { members: [{ name: uas-1, learner: true }] } }

expect:
  exit: 1
  findings: []
  changed: []
  failed:
    - { task: "Check that it has a quorum, without which its alarms are not known", says: has lost its quorum }
    - { task: Check that its pods are one cluster, says: not all members of one cluster }
    - { task: Check that there is no other alarm, says: Only NOSPACE is safe to disarm }
    - { task: Check that no member is a learner, says: the learner uas-1 cannot be defragmented }
    - task: Check that every service's cluster could be judged
      says: ["services/bos: etcd has lost", "services/bss: Its database", "services/fas: etcd's alarms", "services/uas: The NOSPACE"]
