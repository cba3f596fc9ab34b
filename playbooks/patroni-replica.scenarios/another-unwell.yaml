description: The replica is rebuilt, and the run fails because another cluster is unwell
extends: incident.yaml

answers:
  - task: Ask every member again
    result:
      healthy: false
      troubles: ["spire/spire-postgres: its leader, spire-postgres-0, does not answer."]

expect:
  exit: 1
  changed: [Erase keycloak-postgres-0 and copy the leader's data to it]
  ran:
    - { task: Ask every member again, attempts: 2 }
  failed:
    - { task: Check that every cluster is well, says: spire/spire-postgres }
