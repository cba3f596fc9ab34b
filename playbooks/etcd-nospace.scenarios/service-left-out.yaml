description: A service's cluster with no pod that runs does not hold up another, and fails the run
extends: service-full.yaml

answers:
  - task: Glance at the services' clusters
    result:
      clusters:
        - { name: services/fas-etcd, clear: false, pods: [], down: [fas-etcd-0 is Pending] }
        - { name: services/bss-etcd, clear: false, pods: [services/bss-etcd-0, services/bss-etcd-1], down: [] }

expect:
  exit: 1
  ran: [Defragment services/bss-etcd-0, Disarm the alarm]
  failed:
    - Check that a pod of services/fas-etcd runs
    - Check that a pod of services/fas-etcd runs
    - { task: Check that none was left out, says: "services/fas-etcd: fas-etcd-0 is Pending." }
