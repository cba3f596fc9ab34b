# Takes replica, one of the stuck ones of patroni_status.
- name: Erase {{ replica.name }} and copy the leader's data to it
  patroni_reinit:
    namespace: "{{ replica.namespace }}"
    cluster: "{{ replica.cluster }}"
    member: "{{ replica.name }}"
    max_lag: "{{ max_lag * 1048576 }}"
    observe: "{{ observe }}"

- name: Wait until {{ replica.name }} streams and has caught up
  patroni_status:
    namespace: "{{ replica.namespace }}"
    cluster: "{{ replica.cluster }}"
    max_lag: "{{ max_lag * 1048576 }}"
    observe: 0
  register: now
  until: now.clusters | map(attribute='members') | flatten | selectattr('name', 'eq', replica.name) | selectattr('healthy') | list != []
  delay: 3
  retries: "{{ settle // 3 }}"

# A message in the log is a write like any other, and leaves nothing in the service's database.
- name: Commit a write on the leader
  k8s_exec:
    namespace: "{{ replica.namespace }}"
    pod: "{{ now.clusters[0].leader }}"
    container: postgres
    command: psql -XAt -U postgres -c "select txid_current(), pg_logical_emit_message(true, 'runbook', 'check')"
  register: written
  changed_when: false
  timeout: 60

- name: Read on {{ replica.name }} that it is committed
  k8s_exec:
    namespace: "{{ replica.namespace }}"
    pod: "{{ replica.name }}"
    container: postgres
    command: >-
      psql -XAt -U postgres -c "select txid_status({{ written.stdout.split('|')[0] | int }})
      where pg_last_wal_replay_lsn() >= '{{ written.stdout.split('|')[1] | trim }}'"
  register: read
  until: read.stdout | trim == 'committed'
  delay: 2
  retries: 15
  changed_when: false
  timeout: 60
