#!/bin/sh
# The command of a pod that stands in for Spilo's: its user, its paths, and Patroni.
set -eu
echo 'postgres:x:101:103::/home/postgres:/bin/sh' >>/etc/passwd
echo 'postgres:x:103:' >>/etc/group
mkdir -p /home/postgres /var/run/postgresql "/volumes/$POD_NAME/pgroot/pg_log"
ln -s "/volumes/$POD_NAME" /home/postgres/pgdata
chown -R postgres:postgres /home/postgres /var/run/postgresql "/volumes/$POD_NAME"

# The log's files are small, and no slot holds them for a replica, so that one is soon left behind.
cat >"$PATRONICTL_CONFIG_FILE" <<END
scope: $SCOPE
name: $POD_NAME
kubernetes:
  namespace: services
  labels: { application: spilo }
  scope_label: cluster-name
  role_label: spilo-role
  use_endpoints: true
  pod_ip: $POD_IP
restapi: { listen: "0.0.0.0:8008", connect_address: "$POD_IP:8008" }
bootstrap:
  initdb: [no-sync, { wal-segsize: "1" }, { locale: C }]
  dcs:
    loop_wait: 3
    ttl: 60
    retry_timeout: 20
    postgresql:
      use_slots: false
      parameters: { wal_keep_size: 16MB, min_wal_size: 2MB, shared_buffers: 16MB, wal_retrieve_retry_interval: 2s }
postgresql:
  listen: 0.0.0.0:5432
  connect_address: $POD_IP:5432
  data_dir: $PGDATA
  bin_dir: /usr/lib/postgresql/15/bin
  use_unix_socket: true
  parameters: { unix_socket_directories: /var/run/postgresql }
  basebackup: { checkpoint: fast }
  pg_hba: [local all all trust, local replication all trust, host all all all md5, host replication all all md5]
  authentication:
    superuser: { username: postgres, password: lab }
    replication: { username: standby, password: lab }
END
exec catatonit -- /usr/bin/setpriv --reuid postgres --regid postgres --clear-groups \
  env HOME=/home/postgres patroni "$PATRONICTL_CONFIG_FILE"
