// What Patroni 3.0.2 answered, for a cluster with one replica that had lost the log and one that did not start.

export const LEADER = `{"state": "running", "postmaster_start_time": "2026-12-30 07:34:03.965669+00:00", "role": "master", "server_version": 150020, "xlog": {"location": 56992056}, "timeline": 1, "dcs_last_seen": 1798616355, "database_system_identifier": "7724997033869205528", "patroni": {"version": "3.0.2", "scope": "keycloak-postgres"}}`;

export const BEHIND = `{"state": "running", "postmaster_start_time": "2026-12-30 07:34:12.444074+00:00", "role": "replica", "server_version": 150020, "xlog": {"received_location": 31749640, "replayed_location": 31749640, "replayed_timestamp": "2026-12-30 07:38:24.077945+00:00", "paused": false}, "timeline": 1, "dcs_last_seen": 1798616356, "database_system_identifier": "7724997033869205528", "patroni": {"version": "3.0.2", "scope": "keycloak-postgres"}}`;

export const STOPPED = `{"state": "start failed", "role": "replica", "dcs_last_seen": 1798616356, "database_system_identifier": "7724997033869205528", "patroni": {"version": "3.0.2", "scope": "keycloak-postgres"}}`;

export const VIEW = `{"members": [{"name": "keycloak-postgres-0", "role": "leader", "state": "running", "api_url": "http://10.32.2.2:8008/patroni", "host": "10.32.2.2", "port": 5432, "timeline": 1}, {"name": "keycloak-postgres-1", "role": "replica", "state": "running", "api_url": "http://10.32.2.4:8008/patroni", "host": "10.32.2.4", "port": 5432, "timeline": 1, "lag": 25242416}, {"name": "keycloak-postgres-2", "role": "replica", "state": "starting", "api_url": "http://10.32.2.6:8008/patroni", "host": "10.32.2.6", "port": 5432, "lag": "unknown"}]}`;

/** The leader's list of its replicas, while both streamed. */
export const STREAMS = `"replication": [{"usename": "standby", "application_name": "keycloak-postgres-1", "client_addr": "10.32.2.4", "state": "streaming", "sync_state": "async", "sync_priority": 0}, {"usename": "standby", "application_name": "keycloak-postgres-2", "client_addr": "10.32.2.6", "state": "streaming", "sync_state": "async", "sync_priority": 0}]`;
