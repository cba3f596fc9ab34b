title: etcd has reached its quota and refuses writes
description: >-
  etcd's database has outgrown its quota, and the NOSPACE alarm blocks every write. This saves a snapshot,
  drops the history of the keys, shrinks each member's database in turn, and disarms the alarm.
outcome: contains
symptoms:
  - "Error: etcdserver: mvcc: database space exceeded"
  - "rpc error: code = ResourceExhausted desc = etcdserver: mvcc: database space exceeded"
  - "memberID:1 alarm:NOSPACE"
notes: |
  The database fills again unless what wrote so much stops, or `--quota-backend-bytes` is raised. This is for
  the etcd of the masters, not for the services' clusters that run as pods.

  | It stops if | Because |
  |---|---|
  | A member does not serve | Defragmenting blocks a second one. Run `etcd-rejoin` first |
  | A member's host is not in the run | That member would stay full, and raise the alarm again |
  | There is another alarm | `alarm disarm` would clear a CORRUPT alarm too |
  | A disk has no room for the snapshot, or for the rewritten database | etcd would be worse off |
  | The live keys alone fill the quota | The alarm would come straight back. It stays armed |

  There is no undo. Every key keeps its value, but its older revisions are gone, so clients that watch from
  one must list again. The snapshot has them. It stays on the first master, also after a rollback, and holds
  the cluster's secrets: delete it when it is no longer needed.

  After an interruption, `resume` and a new `apply` both go on, and neither overwrites the snapshot. The last
  check puts and deletes a key under `/runbook/`.

  In the lab, etcd 3.4 and systemd are real, with a quota of 4 MiB. A loop of `etcdctl put` stands in for
  Kubernetes.

inputs:
  snapshots: { type: string, default: /var/lib/etcd-snapshots, pattern: /.*, help: The folder for the snapshot }
  max_fill: { type: int, default: 95, min: 1, max: 100, help: Stay armed if a member still uses this percentage of its quota }
  settle: { type: duration, default: 1m, help: How long a member may take to serve again }
  endpoint: { type: string, default: "https://127.0.0.1:2379", help: Where each master reaches its own member }
  pki: { type: string, default: /etc/kubernetes/pki/etcd, help: "The folder with ca.crt, peer.crt and peer.key" }

detect:
  - name: Look at etcd's alarms
    hosts: masters
    environment: &etcdctl
      ETCDCTL_ENDPOINTS: "{{ endpoint }}"
      ETCDCTL_CACERT: "{{ pki }}/ca.crt"
      ETCDCTL_CERT: "{{ pki }}/peer.crt"
      ETCDCTL_KEY: "{{ pki }}/peer.key"
    tasks:
      - import_tasks: tasks/ask-etcd.yaml

      - name: Report the alarm
        finding: etcd's NOSPACE alarm is raised{{ ', at %d%% of the quota' % etcd.fill if etcd.fill else '' }}
        when: "'NOSPACE' in etcd.alarms"

plays:
  - name: Save a snapshot and drop the history
    hosts: masters
    any_errors_fatal: true
    on_failure: keep
    environment: *etcdctl
    vars:
      snapshot: "{{ snapshots }}/{{ etcd.cluster_id }}-revision-{{ etcd.own.revision }}.db"
    tasks:
      - name: Check that this host has a member
        assert:
          that: etcd.own is not none
          fail_msg: This host has no etcd member. Run etcd-rejoin, or leave it out with --limit.

      - name: Check that there is no other alarm
        assert:
          that: etcd.alarms | difference(['NOSPACE']) == []
          fail_msg: etcd's alarms are {{ etcd.alarms | join(' and ') }}. Only NOSPACE is safe to disarm.

      - name: Check that every member serves
        assert:
          that: etcd.healthy
          fail_msg: "{{ etcd.troubles | join('; ') }}. Run etcd-rejoin first."

      - name: Check that every member's host is in the run
        assert:
          that: ansible_play_hosts | length == etcd.members | length
          fail_msg: etcd has {{ etcd.members | length }} members, and this run has {{ ansible_play_hosts | length }} of their hosts.

      - run_once: true
        block:
          - name: Measure the room for the snapshot, in KiB
            probe: |
              folder={{ snapshots | quote }}
              until [ -d "$folder" ]; do folder=$(dirname "$folder"); done
              df -Pk "$folder" | awk 'NR == 2 { print $4 }'
            register: room

          # The same disk may have to hold the rewritten database too.
          - name: Check that there is room for it twice
            assert:
              that: room.stdout | int * 1024 > 2 * etcd.own.size
              fail_msg: There is too little room in {{ snapshots }}. Name another folder with -e snapshots=FOLDER.

          - name: Save a snapshot, which a rollback keeps
            shell:
              cmd: umask 077 && mkdir -p {{ snapshots | quote }} && etcdctl snapshot save {{ snapshot | quote }}
              creates: "{{ snapshot }}"
            irreversible: true
            repeatable: true

          - name: Drop the history of the keys
            command: etcdctl compact --physical --command-timeout 9m {{ etcd.own.revision }}
            register: compaction
            changed_when: compaction.rc == 0
            failed_when: compaction.rc != 0 and 'has been compacted' not in compaction.stderr
            irreversible: true
            repeatable: true

  - name: Defragment the followers
    hosts: masters
    serial: 1
    on_failure: keep
    environment: *etcdctl
    tasks:
      - import_tasks: tasks/defragment-etcd.yaml
        when: not etcd.own.leader

  - name: Defragment the leader
    hosts: masters
    serial: 1
    on_failure: keep
    environment: *etcdctl
    tasks:
      - import_tasks: tasks/defragment-etcd.yaml
        when: etcd.own.leader

  - name: Disarm the alarm
    hosts: masters
    any_errors_fatal: true
    on_failure: keep
    environment: *etcdctl
    tasks:
      - run_once: true
        block:
          - import_tasks: tasks/await-etcd.yaml

          - name: Check that the databases now fit
            assert:
              that: now.fill < max_fill
              fail_msg: >-
                The live keys alone take {{ now.fill }}% of the quota, so the alarm stays. Delete keys with
                etcdctl del, or raise --quota-backend-bytes, and apply this playbook again.

          - name: Disarm the alarm
            command: etcdctl alarm disarm
            irreversible: true
            repeatable: true

      - import_tasks: tasks/write-to-etcd.yaml

      - name: Check that the alarm stays away
        etcd_status:
        register: after
        until: after.healthy and after.alarms == []
        retries: 2
        delay: 1
        run_once: true
