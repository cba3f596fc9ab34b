description: The leader does not answer, so no replica is erased
extends: healthy.yaml

answers:
  - task: Ask every member for its role, its leader and its lag
    result:
      healthy: false
      troubles: ["services/keycloak-postgres: its leader, keycloak-postgres-1, does not answer."]

expect:
  exit: 1
  findings: []
  changed: []
  failed:
    - { task: Check that a rebuild is the remedy, hosts: ncn-m001, says: "keycloak-postgres-1, does not answer" }
