description: A storage node is rebooted under noout, and then a worker, once its Postgres leader has moved
extends: healthy.yaml
flags: { limit: "storage,workers" }

answers:
  - task: &own [See which machine the host is, Look at the host]
    hosts: ncn-s001
    result: { present: false, running: [], machine: { hostname: ncn-s001, machine_id: c363, uuid: "", boot_id: 7bb3, started: "200614", addresses: [10.252.1.23] } }
  - task: *own
    hosts: ncn-w001
    result: { machine: { hostname: ncn-w001, machine_id: c364, uuid: "", boot_id: 7bb4, started: "200614", addresses: [10.252.1.24] } }
  - { task: Look at the other masters and storage nodes, item: ncn-m002, result: { machine: { hostname: ncn-m002 } } }
  - task: Put the hosts in order
    result: { hosts: [ncn-s001, ncn-w001] }
  - task: Read the nodes through the first master that answers
    hosts: ncn-s001
    result: { nodes: [{ name: ncn-w001, hosts: [], ready: true }] }
  - task: Read the nodes through the first master that answers
    hosts: ncn-w001
    attempts:
      - nodes: [{ name: ncn-w001, hosts: [ncn-w001], ready: true, cordoned: false }]
      - nodes: [{ name: ncn-w001, hosts: [ncn-w001], ready: true, cordoned: true, movable: [] }]
  - task: Ask Ceph through the first host that it answers
    hosts: ncn-s001
    result: { ok_to_stop: true }
  - task: Wait for Ceph
    attempts: [{ healthy: false, cluster: { up: [] } }, { healthy: true, cluster: { up: [osd.0] } }]
  - task: Ask Postgres
    result:
      present: true
      clusters:
        - &keycloak
          namespace: services
          name: keycloak-postgres
          leader: keycloak-postgres-0
          paused: false
          members: [{ name: keycloak-postgres-0, node: ncn-w001, lag: null }, { name: keycloak-postgres-1, node: ncn-m001, lag: 0 }]
  - task: See where the leaders are
    result: { clusters: [{ <<: *keycloak, leader: keycloak-postgres-1 }] }
  - task: [Wait for Postgres to settle, Wait for Postgres]
    result: { healthy: true }
  - task: [Keep Ceph from moving the host's data, Put noout back as it was, Move each Postgres leader to a replica on another node]

expect:
  exit: 0
  findings: ["in this order: ncn-s001, ncn-w001"]
  changed:
    - { task: Keep Ceph from moving the host's data, hosts: ncn-s001, args: { name: noout } }
    - { task: Reboot the host, hosts: ncn-s001 }
    - { task: Put noout back as it was, hosts: ncn-s001, args: { state: unset } }
    - { task: Cordon the node, hosts: ncn-w001 }
    - task: Move each Postgres leader to a replica on another node
      args: { pod: keycloak-postgres-0, command: patronictl switchover --force keycloak-postgres }
    - { task: Drain the node, hosts: ncn-w001 }
    - { task: Reboot the host, hosts: ncn-w001 }
    - { task: "Uncordon the node, unless it was cordoned before", hosts: ncn-w001 }
  ran:
    - { task: Wait for Ceph, hosts: ncn-s001, attempts: 3 }
    - { task: Wait for Postgres, hosts: ncn-w001 }
