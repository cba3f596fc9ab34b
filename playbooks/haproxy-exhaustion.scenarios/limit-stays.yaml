description: A limit that cannot be raised, or is high already, stays, and the kill alone makes room
extends: incident.yaml

answers:
  - task: Read HAProxy's limits and counters
    hosts: ncn-m001
    result:
      limits:
        servers of k8s-api: { obstacle: "it runs in a container, whose configuration is not this host's to edit" }
  - task: Read HAProxy's limits and counters
    hosts: ncn-m002
    result:
      limits: { servers of k8s-api: { limit: 3000, already: true, obstacle: the limit is already 3000 } }

expect:
  exit: 0
  changed: [Kill the stuck kubectl processes]
  ran:
    - { task: Say which limit stays, hosts: ncn-m001, says: "cannot be raised: it runs in a container" }
    - { task: Say which limit stays, hosts: ncn-m002, says: The limit is already 3000 }
