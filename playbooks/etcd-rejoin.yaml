title: A master's etcd does not rejoin its cluster
description: >-
  One etcd member no longer starts, as after damage to its data or a rebuild of its master. If its data is lost or
  damaged and all the others serve, this playbook replaces it with an empty member, which copies the data from them.
outcome: cures
caused_by: { root-disk-full: same_host, certs-expired: any_host }
alerts: [etcdMembersDown, etcdInsufficientMembers]
symptoms:
  - "systemd[1]: Failed to start etcd."
  - "etcd.service: Main process exited"
  - "transport: Error while dialing dial tcp 127.0.0.1:2379: connect: connection refused"
  - "127.0.0.1:2379 is unhealthy: failed to commit proposal: context deadline exceeded"
  - "member has already been bootstrapped"
  - "error validating peerURLs"
  - "etcdserver: the member has been permanently removed from the cluster"
  - "walpb: crc mismatch"
  - "read wal error"
  - "failed to read WAL, cannot be repaired"
  - "panic: cannot use none as id"
  - "wal: max entry size limit exceeded"
  - "tocommit(9) is out of range [lastIndex(3)]"
  - "state.commit 9 is out of range"
  - "failed to recover v3 backend from snapshot"
  - "snap: snapshot file doesn't exist"
  - "database file (member/snap/db index 3) does not match with snapshot"
  - "freepages: failed to get all reachable pages"
notes: |
  The playbook looks at the masters and the group `etcd`, where etcd must be a systemd unit. If etcd's authentication is
  on, `pki` must give the certificate of a user with the role `root`.

  ## What it does

  1. The playbook starts the member once more as it is, and gives it `patience` to come back. This is enough for a
     member that was stopped or killed, or that has been added and has no data yet.
  2. If the member now crashes on lost or damaged data, the playbook shows the fatal line of its log and replaces it. It
     saves a snapshot, removes the member, sets its data aside, adds it again and starts it. A member that the cluster
     has already removed has its data set aside, and is added and started.
  3. As a check, the playbook puts and deletes a key under `/runbook/`.

  To replace a member with no such evidence, add `-e replace=HOST`. That never touches a member that serves. After an
  interruption, both `runbook resume` and a new `apply` go on.

  An empty data folder is weak evidence, because the data may only be somewhere else. The data counts as lost only if
  all of these hold:

  - `--data-dir` is set.
  - No volume is missing. That means one in fstab or a mount unit at or above the folder, or any volume in crypttab.
  - The member's `*.wal` files are not in a folder that the unit's earlier runs named, or anywhere else on the local
    disks. This search needs `find`, and must end within 15 seconds.

  ## What cannot be undone

  The replacement cannot be undone, since etcd never takes a removed member back. The old data stays in the data folder
  as `member.broken-N`, and so does the snapshot. Delete them when you no longer need them. A rollback only puts the
  unit files back, and leaves the member running.

  ## When it stops

  In these cases the check fails with the cause, nothing is changed, and `diagnose` does not suggest this playbook:

  - The member crashed on something else, such as a wrong flag, a full disk, a bad certificate or a port in use.
  - It runs, but is cut off, hangs, is stopped by a signal, lacks a quorum or has its peer address closed.
  - Its data shows no damage, but the cluster has never seen it start, or neither lists it nor wrote that data. It may
    hold data that the cluster lacks, so it is not even started.
  - It finds no data, but the data may be elsewhere. The message names the volume or folder.
  - It has the name and addresses of another member, which serves.
  - It is masked, has `--force-new-cluster`, was dropped by a member with that flag, or serves a cluster of its own.
  - It is a static pod or a part of k3s. Use the procedure of kubeadm, OpenShift or k3s.
  - etcd refuses the certificate that the check uses.

  No member is removed in these cases, even with `replace`:

  - Another member does not serve at that moment, or the broken host cannot reach it.
  - There is a CORRUPT alarm.
  - The unit's `--initial-cluster` is out of date, or its cluster state cannot be edited to `existing`.
  - The disk has no room for a new copy of the data.

  ## Limits

  A cluster that has lost its quorum for good needs a restore from a snapshot, which this playbook does not do. A
  learner that knows its leader is not treated as a fault. The search for lost data cannot see what a mount hides, or a
  disk that is neither mounted nor named in those files.

  A new member may replay the log of a recent overflow, and raise the NOSPACE alarm again. The run says so, and
  [`etcd-nospace`](etcd-nospace.md) clears it.

inputs:
  replace: { type: list, default: [], help: "Hosts whose member is replaced if it does not serve, with no evidence that its data is bad" }
  patience: { type: duration, default: 1m, help: The least time that a member that has not crashed gets to come back }
  settle: { type: duration, default: 5m, help: How long the new member may take to copy the data }
  unit_template: { type: string, default: /srv/cray/resources/common/etcd/etcd.service, help: "What CSM makes the unit from. It is edited too, if it is there" }
  snapshots: { type: string, default: "", pattern: (/.*)?, help: "The folder for the snapshot. By default, member/snapshots in etcd's data folder" }
  endpoint: { type: string, default: "", help: "Where each host reaches its own member. By default, as its etcd says" }
  pki: { type: string, default: "", help: "A folder with ca.crt, peer.crt and peer.key. By default, its etcd's own certificates" }

detect:
  - name: Look at etcd's members
    hosts: masters:etcd
    environment: &etcdctl
      ETCDCTL_ENDPOINTS: "{{ endpoint }}"
      ETCDCTL_CACERT: "{{ pki and pki ~ '/ca.crt' }}"
      ETCDCTL_CERT: "{{ pki and pki ~ '/peer.crt' }}"
      ETCDCTL_KEY: "{{ pki and pki ~ '/peer.key' }}"
    vars: &vars
      remedy: "{{ 'replace' if etcd.fault and inventory_hostname in replace else etcd.remedy }}"
    tasks:
      - name: Check that the hosts to replace are in the run
        assert:
          that: replace | difference(ansible_play_hosts_all) == []
          fail_msg: replace names {{ replace | join(', ') }}, and this run has {{ ansible_play_hosts_all | join(', ') }}.
        when: replace != []

      - import_tasks: tasks/ask-etcd.yaml

      - name: Check that the members agree on the data
        assert:
          that: "'CORRUPT' not in etcd.alarms"
          fail_msg: etcd's CORRUPT alarm is raised, and a new member might copy the wrong data. Find out whose is right.

      - name: Check that the broken member's host is in the run
        assert:
          that: answers | selectattr('fault') | list != []
          fail_msg: >-
            In etcd, {{ etcd.troubles | join('; ') }}.
            {% if unasked %}See why {{ unasked | join(', ') }} could not be asked.
            {%- else %}No host of this run has a broken member. If that member's host is in the run, look for a
            firewall between the two, and otherwise add it.{% endif %}
        vars: { unasked: "{{ ansible_play_hosts_all | difference(ansible_play_hosts) }}" }
        when: etcd.troubles != []

      - name: Check that this host is not cut off
        assert:
          that: answers | selectattr('no_quorum', 'none') | list == []
          fail_msg: >-
            This host is cut off from etcd, which has its quorum. Seen from here, {{ etcd.troubles | join('; ') }}.
            Look for a firewall or a wrong route.
        when: etcd.no_quorum is not none

      # A member that is started may bring the quorum back, so then the others are judged after it.
      - import_tasks: tasks/check-etcd-remedy.yaml
        when: "'start' not in answers | map(attribute='remedy')"

      - name: Report a member that does not serve
        finding: "{{ etcd.fault }}"
        when: etcd.fault is not none

plays:
  - name: Try the member as it is
    hosts: masters:etcd
    any_errors_fatal: true
    on_failure: keep
    environment: *etcdctl
    vars: *vars
    tasks:
      - name: Check that there is a member to bring back
        assert:
          that: answers | selectattr('fault') | list != []
          fail_msg: No host of this run has a broken etcd member, so none is started or replaced.
        run_once: true

      - name: Note whether this host's member is broken
        set_fact: { broken: "{{ etcd.fault is not none }}" }

      # What a log says may have been mended since, as by a mount, so only a new run is evidence.
      - name: Note whether it is to be tried
        set_fact:
          untried: "{{ remedy == 'start' or (remedy == 'replace' and has_served and inventory_hostname not in replace) }}"
        vars: { has_served: "{{ etcd.own is not none and etcd.own.started }}" }

      - when: untried
        block:
          - import_tasks: tasks/start-etcd.yaml
            vars: { seconds: "{{ patience }}", is_new: false }

          - name: Check that it has come to something
            assert:
              that: tried.remedy != 'start'
              fail_msg: "{{ tried.fault }} To replace it all the same, add -e replace={{ inventory_hostname }}."

      - name: Ask etcd's members again
        etcd_status:
        register: etcd

      - import_tasks: tasks/check-etcd-remedy.yaml
        when: broken

  - name: Replace the member
    hosts: masters:etcd
    serial: 1
    on_failure: keep
    environment: *etcdctl
    vars: *vars
    tasks:
      - when: broken and remedy == 'replace'
        block:
          - name: Save a snapshot, remove the member, set its data aside, and add it again
            etcd_replace: { force: "{{ inventory_hostname in replace }}", snapshots: "{{ snapshots }}" }
            register: replaced

          - name: Say where the snapshot is
            debug: { msg: "The snapshot is {{ replaced.snapshot }}, and holds the cluster's secrets." }
            when: replaced.snapshot is not none

          - name: Look for CSM's template of the unit
            stat: { path: "{{ unit_template }}", get_checksum: false }
            register: template

          - name: Have it join the existing cluster
            replace:
              path: "{{ item }}"
              regexp: "{{ etcd.unit.new_state }}"
              replace: \1existing
            loop: "{{ etcd.unit.files + ([unit_template] if template.stat.exists else []) }}"

          - import_tasks: tasks/start-etcd.yaml
            vars: { seconds: "{{ settle }}", is_new: true }

          - name: Check that the new member serves
            assert:
              that: tried.fault is none
              fail_msg: "{{ tried.fault }}"

  - name: Verify
    hosts: masters:etcd
    on_failure: keep
    environment: *etcdctl
    tasks:
      - when: broken
        block:
          - import_tasks: tasks/await-etcd.yaml

          - import_tasks: tasks/write-to-etcd.yaml
            when: now.alarms == [] and now.etcdctl is not none and not now.own.learner

          - name: Say what is left to do
            debug: { msg: "The member serves reads, but etcd refuses writes: {{ now.alarms | join(', ') }}. Run: runbook diagnose {{ runbook_site_flags }}" }
            when: now.alarms != []
