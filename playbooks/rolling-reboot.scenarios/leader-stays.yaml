description: Patroni refuses the switchover, so the node is not drained, and a rollback lifts its cordon
extends: incident.yaml
flags: { limit: ncn-w001 }

answers:
  - task: Put the hosts in order
    result: { hosts: [ncn-w001] }
  - task: Read the nodes through the first master that answers
    result: { nodes: [{ name: ncn-w001, hosts: [ncn-w001], ready: true, cordoned: false }] }
  - task: See where the leaders are
    result:
      clusters:
        - namespace: services
          name: keycloak-postgres
          leader: keycloak-postgres-0
          members: [{ name: keycloak-postgres-0, node: ncn-w001 }, { name: keycloak-postgres-1, node: ncn-m001 }]

expect:
  exit: 1
  changed: [Cordon the node, Move each Postgres leader to a replica on another node]
  failed:
    - { task: Check that they have left the node, says: services/keycloak-postgres-0 still leads on ncn-w001 }
  rolled_back: []

afterwards:
  - command: rollback
    expect:
      exit: 0
      rolled_back: [Cordon the node]
