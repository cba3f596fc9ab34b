title: A master's etcd does not rejoin its cluster
description: >-
  One etcd member no longer starts, as after damage to its data or a rebuild of its master. While all the
  others serve, this replaces it with an empty member, which copies the data from them.
outcome: cures
symptoms:
  - "systemd[1]: Failed to start etcd."
  - "Error: context deadline exceeded"
  - "transport: Error while dialing dial tcp 127.0.0.1:2379: connect: connection refused"
  - "member has already been bootstrapped"
  - "etcdserver: the member has been permanently removed from the cluster"
  - "walpb: crc mismatch"
notes: |
  It cures lost or damaged data. It does not cure a failing disk, a wrong flag or a firewall, so read the
  log lines that it shows before you agree.

  | The member | Done |
  |---|---|
  | Answers, but serves no reads | Nothing: it lacks a quorum, or is cut off |
  | Is stopped, or runs and does not answer | It is started and given `patience`. Only if that fails is it replaced |
  | Has crashed | It is replaced |
  | Has been removed from the cluster | Its data is set aside, and it is added and started |
  | Has been added, and has no data yet | It is started |

  So after an interruption at any point, `resume` and a new `apply` both go on.

  Nothing is removed unless all the other members serve at that moment, and the broken master can reach them.
  A cluster that has lost its quorum for good needs a restore from a snapshot, which this does not do. It also
  stops at a CORRUPT alarm, if the unit's `--initial-cluster` is out of date, or if the disk has no room for a
  new copy of the data.

  The replacement has no undo, since etcd never takes a removed member back. The old data stays in the data
  folder as `member.broken-N`; delete it when it is no longer needed. A rollback only puts the unit files back,
  and leaves the member running. The last check puts and deletes a key under `/runbook/`.

  A new member may replay the log of a recent overflow, and raise the NOSPACE alarm again. The run says so,
  and `etcd-nospace` clears it.

  In the lab, etcd 3.4 and systemd are real. The damage is an overwritten write-ahead log.

inputs:
  patience: { type: duration, default: 1m, help: The least time that a member that has not crashed gets to come back }
  settle: { type: duration, default: 5m, help: How long the new member may take to copy the data }
  unit_template: { type: string, default: /srv/cray/resources/common/etcd/etcd.service, help: "What CSM makes the unit from. It is edited too, if it is there" }
  endpoint: { type: string, default: "https://127.0.0.1:2379", help: Where each master reaches its own member }
  pki: { type: string, default: /etc/kubernetes/pki/etcd, help: "The folder with ca.crt, peer.crt and peer.key" }

detect:
  - name: Look at etcd's members
    hosts: masters
    environment: &etcdctl
      ETCDCTL_ENDPOINTS: "{{ endpoint }}"
      ETCDCTL_CACERT: "{{ pki }}/ca.crt"
      ETCDCTL_CERT: "{{ pki }}/peer.crt"
      ETCDCTL_KEY: "{{ pki }}/peer.key"
    tasks:
      - import_tasks: tasks/ask-etcd.yaml

      # One that answers and serves no reads is sound: it lacks a quorum.
      - name: Note whether this host's member is broken
        set_fact:
          broken: "{{ etcd.present and (etcd.own is none or not etcd.own.answers) }}"

      - name: Report the members that do not serve
        finding: "In etcd, {{ etcd.troubles | join('; ') }}"
        when: etcd.troubles != []

      - name: Report a master that is no member
        finding: This master has etcd, but is not among the cluster's {{ etcd.members | length }} members
        when: etcd.present and etcd.own is none

plays:
  - name: Try the member as it is
    hosts: masters
    any_errors_fatal: true
    on_failure: keep
    environment: *etcdctl
    tasks:
      - name: Check that the members agree on the data
        assert:
          that: "'CORRUPT' not in etcd.alarms"
          fail_msg: etcd's CORRUPT alarm is raised, and a new member might copy the wrong data. Find out whose is right.

      - name: Check that the broken member's host is in the run
        assert:
          that: ansible_play_hosts | map('extract', hostvars, 'broken') | select | list != []
          fail_msg: >-
            No host of this run has a broken etcd member, so none is replaced. One that answers but serves no
            reads cannot reach a quorum of the others.
        run_once: true

      - when: broken
        block:
          - name: Read etcd's last words
            probe: journalctl --unit etcd --lines 8 --output cat --no-pager | cut -c -240
            register: log

          - name: Show them
            debug: { msg: "{{ log.stdout }}" }

      - when: broken and etcd.own is not none and etcd.own.started and not etcd.unit.crashed
        block:
          - import_tasks: tasks/start-etcd.yaml

          - name: Wait until it serves or crashes
            etcd_status:
            register: tried
            until: tried.own is none or tried.own.healthy or tried.unit.crashed or tried.attempts > patience
            delay: 1
            retries: "{{ patience }}"

  - name: Replace the member
    hosts: masters
    serial: 1
    on_failure: keep
    environment: *etcdctl
    tasks:
      - when: broken and not tried.own.healthy | default(false)
        block:
          - name: Check that the unit can be told to join
            assert:
              that: etcd.unit.cluster_state in ['new', 'existing']
              fail_msg: The unit does not spell out --initial-cluster-state. Add it, reload systemd, and apply this again.

          - name: Remove the member, set its data aside, and add it again
            etcd_replace:

          - name: Look for CSM's template of the unit
            stat: { path: "{{ unit_template }}", get_checksum: false }
            register: template

          - name: Have it join the existing cluster
            replace:
              path: "{{ item }}"
              regexp: (initial-cluster-state[= ]+|ETCD_INITIAL_CLUSTER_STATE=)(["']?)new\b
              replace: \1\2existing
            loop: "{{ etcd.unit.files + ([unit_template] if template.stat.exists else []) }}"

          - name: Read the unit again
            systemd: { daemon_reload: true }

          - import_tasks: tasks/start-etcd.yaml

  - name: Verify
    hosts: masters
    on_failure: keep
    environment: *etcdctl
    tasks:
      - when: broken
        block:
          - import_tasks: tasks/await-etcd.yaml

          - import_tasks: tasks/write-to-etcd.yaml
            when: now.alarms == []

          - name: Say what is left to do
            debug: { msg: "The member serves reads, but etcd refuses writes: {{ now.alarms | join(', ') }}. Run runbook diagnose." }
            when: now.alarms != []
