title: A Postgres replica has stopped following its leader
description: >-
  A replica of a Patroni cluster is stopped, or no longer replays its leader's log, which then piles up until a volume
  is full. This playbook has Patroni rebuild each such replica in turn, and proves that a write reaches it.
outcome: cures
caused_by: { node-notready: any_host }
alerts: [KubeStatefulSetReplicasMismatch]
symptoms:
  - "could not receive data from WAL stream: ERROR: requested WAL segment has already been removed"
  - "Cluster has no leader, can not reinitialize"
  - "Lag in MB start failed unknown"
  - "PostgresqlReplicationLag"
  - 'could not write lock file "postmaster.pid"'
notes: |
  The playbook is for the clusters of Zalando's Postgres operator, as on CSM. Their pods have the label
  `application=spilo` and a container named `postgres`. The first master that has kubectl does the work. The fix needs
  PostgreSQL 10 or later.

  ## What it does

  1. The playbook looks for replicas that do not run, do not stream, or have more than `max_lag` left to replay. It
     watches each for `observe`, to see that it gets no further. `patronictl list` can show no lag for such a replica,
     if the replica receives the log without replaying it, or has lost its stream while nothing is written.
  2. It has Patroni erase each stuck replica in turn, and copy the leader's data to it. If a copy fails, the cause is in
     the pod's log.
  3. It commits a transaction that only puts a message in the log, and checks that the replica has it.

  It deletes no pod, and nothing in `pg_wal`. The leader drops its old log by itself at its next checkpoints.

  ## What cannot be undone

  The rebuild cannot be undone. The replica's data is erased, and the cluster has one copy fewer until the rebuild ends.
  In strict synchronous mode with no other replica, writes wait for that time.

  A former leader that does not run, or that the new leader has overtaken, may hold writes that it never passed on.
  **Those writes are lost**, and the prompt warns of it.

  ## When it stops

  A replica is not rebuilt in these cases:

  - The cluster has no leader, or the leader does not run. The replica may be the best copy. Such a cluster needs a
    person, and often a restore.
  - A member does not answer, names another leader, or takes writes beside the leader. The leader may be the wrong one.
  - The replica runs and is ahead of the leader, or holds another database. It may have the only copy of some writes.
  - The replica still advances. It may catch up, and a new copy would be no faster.
  - Its replay is paused or delayed on purpose, or Patroni is paused. From PostgreSQL 14 on, Patroni resumes a paused
    replay by itself.
  - Its replay waits for a query, such as a dump, and will go on when the query ends. Before PostgreSQL 13, the playbook
    sees only a wait for a lock or a buffer.
  - Another member is being rebuilt.
  - Its volume cannot hold the leader's databases. Empty the logs in `pg_log`, or enlarge the volume.
  - The cluster is a standby cluster, where no write can prove the new copy.
  - While the prompt was open, its pod or the leader's was replaced, the leader changed, or the replica recovered.

  If no replica can be rebuilt, the check fails with what it saw, and `diagnose` does not suggest this playbook.
  Otherwise the run rebuilds those that it can, and exits 1 if any cluster is still unhealthy.

  ## Limits

  The playbook has not been tried with the real operator or its Spilo image.

inputs:
  cluster: { type: string, default: "", help: "The name of one cluster, such as keycloak-postgres. By default, all of them" }
  max_lag: { type: int, default: 16, min: 0, help: How many MiB a replica that streams may have left to replay }
  observe: { type: duration, default: 15s, min: 1, help: How long a replica must stand still to be rebuilt }
  settle: { type: duration, default: 30m, min: 3, help: How long a replica may take to copy the data and catch up }
  kubeconfig: { type: string, default: "", help: "The kubeconfig on the masters. By default, it is looked for" }

detect:
  - name: Look at the Postgres clusters
    hosts: masters
    environment: &kubeconfig { K8S_AUTH_KUBECONFIG: "{{ kubeconfig }}" }
    tasks:
      - import_tasks: tasks/choose-kubectl-host.yaml

      - name: Check that a master can ask Kubernetes
        assert: { that: kubectl_host or not kubectl_obstacle, fail_msg: "{{ kubectl_obstacle }}" }

      - when: inventory_hostname == kubectl_host
        block:
          - name: Ask every member for its role, its leader and its lag
            patroni_status: &all
              cluster: "{{ cluster }}"
              max_lag: "{{ max_lag * 1048576 }}"
              observe: "{{ observe }}"
            register: postgres

          - name: Check that the named cluster is there
            assert: { that: postgres.present or not cluster, fail_msg: "There is no Patroni cluster named {{ cluster }}." }

          - name: Check that a rebuild is the remedy
            assert: { that: "postgres.healthy or postgres.stuck != []", fail_msg: "{{ postgres.troubles | join(' ') }}" }

          - name: Report the replicas that are stuck
            finding: "{{ item.namespace }}/{{ item.name }} {{ item.trouble }}"
            loop: "{{ postgres.stuck }}"
            loop_control: { label: "{{ item.name }}" }

      - name: Say that there is no Patroni
        not_installed: "{{ 'No pod is labelled application=spilo.' if kubectl_host else 'No master has Kubernetes.' }}"
        when: not kubectl_host or not hostvars[kubectl_host].postgres.present | default(true)

plays:
  - name: Rebuild each stuck replica in turn
    hosts: affected
    on_failure: keep
    environment: *kubeconfig
    tasks:
      - when: inventory_hostname == kubectl_host
        block:
          - name: Rebuild the replicas
            include_tasks: tasks/patroni-replica/rebuild.yaml
            loop: "{{ postgres.stuck }}"
            loop_control: { loop_var: replica, label: "{{ replica.name }}" }

          - name: Ask every member again
            patroni_status: *all
            register: after
            until: after.healthy or after.attempts > 1
            delay: 1

          - name: Check that every cluster is well
            assert: { that: after.healthy, fail_msg: "{{ after.troubles | join(' ') }}" }
