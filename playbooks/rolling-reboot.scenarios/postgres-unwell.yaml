description: A Postgres replica does not follow its leader
extends: healthy.yaml

answers:
  - task: Ask Postgres
    result: { present: true, healthy: false, troubles: ["services/keycloak-postgres: keycloak-postgres-1 does not run (stopped)."] }

expect:
  exit: 1
  changed: []
  failed:
    - { task: Check that it is healthy, says: keycloak-postgres-1 does not run }
