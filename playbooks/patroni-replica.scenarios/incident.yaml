description: A stuck replica is rebuilt, and a write on the leader reaches it
extends: healthy.yaml

answers:
  - task: Ask every member for its role, its leader and its lag
    result:
      healthy: false
      troubles: ["services/keycloak-postgres: keycloak-postgres-0 does not stream, and is 24.1 MiB behind."]
      stuck:
        - namespace: services
          cluster: keycloak-postgres
          name: keycloak-postgres-0
          trouble: does not stream, and is 24.1 MiB behind
  - task: Erase keycloak-postgres-0 and copy the leader's data to it
  - task: Wait until keycloak-postgres-0 streams and has caught up
    attempts:
      - clusters:
          - leader: keycloak-postgres-1
            members: [{ name: keycloak-postgres-0, healthy: false }, { name: keycloak-postgres-1, healthy: true }]
      - clusters:
          - leader: keycloak-postgres-1
            members: [{ name: keycloak-postgres-0, healthy: true }, { name: keycloak-postgres-1, healthy: true }]
  - task: Commit a write on the leader
    result: { stdout: "731|0/2300068\n" }
  - task: Read on keycloak-postgres-0 that it is committed
    attempts: [{ stdout: "" }, { stdout: "committed\n" }]
  - task: Ask every member again
    result: { healthy: true, troubles: [] }

expect:
  exit: 0
  findings: [{ hosts: ncn-m001, says: services/keycloak-postgres-0 does not stream }]
  changed:
    - task: Erase keycloak-postgres-0 and copy the leader's data to it
      hosts: ncn-m001
      args: { namespace: services, cluster: keycloak-postgres, member: keycloak-postgres-0 }
  ran:
    - { task: Wait until keycloak-postgres-0 streams and has caught up, attempts: 2 }
    - { task: Commit a write on the leader, args: { pod: keycloak-postgres-1 } }
    - task: Read on keycloak-postgres-0 that it is committed
      attempts: 2
      args:
        pod: keycloak-postgres-0
        command: psql -XAt -U postgres -c "select txid_status(731) where pg_last_wal_replay_lsn() >= '0/2300068'"
    - Check that every cluster is well
