description: Patroni is paused, and would not start Postgres again
extends: healthy.yaml

answers:
  - task: Ask Postgres
    result: { present: true, clusters: [{ name: keycloak-postgres, paused: true }] }

expect:
  exit: 1
  changed: []
  failed:
    - { task: Check that Patroni is not paused, says: paused for keycloak-postgres }
