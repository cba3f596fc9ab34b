title: etcd has reached its quota and refuses writes
description: >-
  etcd's database has outgrown its quota, and the NOSPACE alarm blocks every write. This playbook saves a snapshot,
  drops the history of the keys, shrinks each member's database in turn, and disarms the alarm.
outcome: contains
alerts: [etcdDatabaseQuotaLowSpace, etcdExcessiveDatabaseGrowth, KubeAPIErrorBudgetBurn]
symptoms:
  - "etcdserver: mvcc: database space exceeded"
  - "rpc error: code = ResourceExhausted desc = etcdserver: mvcc: database space exceeded"
  - "etcdserver: no space"
  - "alarm:NOSPACE"
notes: |
  The etcd of Kubernetes is looked for on the masters, or on the group `etcd`. It may be a systemd unit, a static pod or
  a part of k3s. The check needs `curl` on those hosts, or `etcdctl` if etcd's HTTP gateway is off. The fix needs
  `etcdctl` on each, outside any pod, and works while the API is down. If etcd's authentication is on, `pki` must give
  the certificate of a user with the role `root`.

  ## What it does

  The playbook acts if the NOSPACE alarm is raised, or if a database is at its quota with no alarm, as after
  `alarm disarm` by hand. It reads the quota from etcd's metrics with `curl`. If it cannot, it still acts on the
  alarm, but the run exits 1.

  1. It saves a snapshot.
  2. It drops the history of the keys. Every key keeps its value.
  3. It defragments the followers one at a time, and then the leader.
  4. It disarms the alarm. As a check, the playbook puts and deletes a key under `/runbook/`.
  5. It does the same for each full etcd cluster of a service, such as CSM's `cray-bss-bitnami-etcd`.

  A service's cluster runs as the pods of a StatefulSet or of etcd-operator. The first master that has kubectl runs the
  steps inside those pods, whose image needs `sh` and `etcdctl`. A cluster that cannot be asked or repaired does not
  hold up the others, but the run exits 1. Add `-e in_pods=false` to leave them all out. `endpoint`, `pki`, `snapshots`
  and `without_alarm` do not apply to them.

  If the site has Kubernetes and its pods cannot be listed, the run exits 1. A full etcd of Kubernetes is still repaired
  first, and the API then gets about `settle` to come back. If it does not, the run says that this etcd takes writes
  again. Run `runbook resume` once the API answers, to look at the pods.

  After an interruption, both `runbook resume` and a new `apply` go on, and neither overwrites the snapshot.

  ## What cannot be undone

  None of the steps can be undone. The older revisions of every key are gone, so a client that watches from one must
  list again.

  The snapshot has those revisions, and also the cluster's secrets. It therefore stays on etcd's own volume, which CSM
  encrypts, in `member/snapshots` of the first host's data folder. A rollback keeps it. Delete it when you no longer
  need it, and move it before you clear that folder for a restore.

  A service's snapshot is in the same place, in the pod that the run names. The volume must hold the database twice
  over. A volume of 3 GiB cannot, so name another folder with `pod_snapshots`. A pod with no volume loses the snapshot
  when it ends.

  ## When it stops

  - There is no alarm and no database is at its quota, even with `--force`. This is checked again before each step. To
    go on anyway, add `--force -e without_alarm=true`.
  - There is another alarm. Disarming would clear a CORRUPT alarm too.
  - A member does not serve, and defragmenting would block a second one. Run [`etcd-rejoin`](etcd-rejoin.md) first, or
    bring the member's pod back.
  - A member is a learner, which etcd does not defragment.
  - The members are not one cluster.
  - A member's host is not in the run, or its pod is not found. That member would stay full and raise the alarm again.
  - A pod was replaced while the prompt was open.
  - A disk has no room for the snapshot or for the rewritten database.
  - The live keys alone fill the quota. The alarm would come straight back, so it stays armed.

  If another alarm, a member or a host is in the way, the check fails and says what must come first. `diagnose` then
  does not suggest this playbook.

  ## Limits

  The database fills again unless you stop what writes so much, or raise `--quota-backend-bytes`.

  Online defragmentation has known faults before etcd 3.4.38, 3.5.23 and 3.6.5, and CSM 1.5 has 3.5.0. The run names the
  faults of your version before the first change, and again at each member's prompt. The playbook has not been tried
  with the real k3s, etcd-operator or services' images.

inputs:
  max_fill: { type: int, default: 95, min: 1, max: 100, help: Stay armed if a member still uses this percentage of its quota }
  settle: { type: duration, default: 1m, help: "How long a member, or the API, may take to serve again" }
  without_alarm: { type: bool, default: false, help: Go on although the alarm is not raised }
  snapshots: { type: string, default: "", pattern: (/.*)?, help: "The folder for the snapshot. By default, member/snapshots in etcd's data folder" }
  endpoint: { type: string, default: "", help: "Where each host reaches its own member. By default, as its etcd says" }
  pki: { type: string, default: "", help: "A folder with ca.crt, peer.crt and peer.key. By default, its etcd's own certificates" }
  in_pods: { type: bool, default: true, help: Also look at the services' clusters that run as pods }
  pod_snapshots: { type: string, default: "", pattern: (/.*)?, help: "The folder for a service's snapshot, inside its pod" }
  kubeconfig: { type: string, default: "", help: "The kubeconfig on the masters. By default, it is looked for" }

detect:
  - name: Look at etcd's alarms
    hosts: masters:etcd
    tasks:
      # The environment is etcd-rejoin's, so that a diagnosis asks the members once for both.
      - import_tasks: tasks/ask-etcd.yaml
        environment: &member
          ETCDCTL_ENDPOINTS: "{{ endpoint }}"
          ETCDCTL_CACERT: "{{ pki and pki ~ '/ca.crt' }}"
          ETCDCTL_CERT: "{{ pki and pki ~ '/peer.crt' }}"
          ETCDCTL_KEY: "{{ pki and pki ~ '/peer.key' }}"

      # A member that is cut off may have missed an alarm, but the others have not.
      - name: Check that etcd has a quorum, without which its alarms are not known
        assert:
          that: answers | selectattr('no_quorum', 'none') | list != []
          # In etcd-rejoin's words, so that diagnose gives the cause once.
          fail_msg: "{{ etcd.fault if etcd.no_quorum in (etcd.fault or '') else etcd.no_quorum ~ '.' }}"
        when: etcd.no_quorum is not none

      - when: "'NOSPACE' in etcd.alarms or etcd.full != []"
        block:
          - import_tasks: tasks/check-etcd-shrink.yaml

          - name: Report the alarm
            finding: etcd's NOSPACE alarm is raised{{ ', at %d%% of the quota' % etcd.fill if etcd.fill else '' }}
            when: "'NOSPACE' in etcd.alarms"

          - name: Report a database at its quota
            finding: >-
              etcd's database is at {{ etcd.fill }}% of its quota on {{ etcd.full | join(', ') }}. No alarm is raised,
              but the next write will fail
            when: "'NOSPACE' not in etcd.alarms"

      - name: Say whose quota is not known
        not_checked: The quota of {{ unknown | join(', ') }} could not be read from etcd's metrics with curl, so only the alarms were looked at.
        vars: { unknown: "{{ etcd.members | selectattr('answers') | selectattr('quota', 'none') | map(attribute='name') | list }}" }
        when: "'NOSPACE' not in etcd.alarms and etcd.full == [] and unknown != []"

      - name: Note whether the etcd of Kubernetes is full
        set_fact: { hosts_full: "{{ 'NOSPACE' in answers | map(attribute='alarms') | flatten or answers | selectattr('full') | list != [] }}" }

      - import_tasks: tasks/choose-kubectl-host.yaml
      - import_tasks: tasks/etcd-nospace/find-full-services.yaml
        environment: &cluster { K8S_AUTH_KUBECONFIG: "{{ kubeconfig }}" }
        vars: { api_tries: 1 }

      # A full etcd may be why the API is down, so its fix goes ahead.
      - name: Check that the pods could be listed
        assert:
          that: hosts_full or without_alarm
          fail_msg: >-
            The hosts' own etcd is not full, but that of a service may be: {{ unseen }}. To leave the services out, add
            -e in_pods=false.
        when: blind

      - when: inventory_hostname == kubectl_host
        block:
          - name: Report the services' clusters that are full
            finding: "{{ item.name }}: {{ item.finding }}"
            loop: "{{ full_services }}"
            loop_control: { label: "{{ item.name }}" }

          - name: Note that there are some
            set_fact: { were_full: true }
            when: full_services != []

          - name: Note that only they are full
            set_fact: { only_services: true }
            when: full_services != [] and not hosts_full and not without_alarm

          # A failure here would take this host out of a fix that can be made.
          - name: Check that every service's cluster could be judged
            assert: { that: "hosts_full or without_alarm or full_services != [] or held_up == []", fail_msg: "{{ held_up | join(' ') }}" }

plays:
  - name: Save a snapshot and drop the history
    # No hosts, if only a service's cluster is full. One host reports those, so until then this reads no hostvars,
    # and its hosts are known before any is contacted.
    hosts: &members >-
      {{ [] if (runbook_forced or groups.runbook_affected | length == 1)
      and groups.runbook_affected | map('extract', hostvars) | selectattr('only_services', 'defined') | list
      else 'etcd' if groups.etcd | default([]) else 'masters' }}
    any_errors_fatal: true
    on_failure: keep
    environment: &etcdctl { <<: [*member, *cluster] }
    tasks:
      - import_tasks: tasks/ask-etcd.yaml

      - name: Check that this host has a member
        assert:
          that: etcd.own is not none
          fail_msg: This host has no etcd member. Run etcd-rejoin, or leave it out with --limit.

      - import_tasks: tasks/check-etcd-shrink.yaml

      - name: Check that the alarm is raised or the quota is reached
        assert:
          that: without_alarm or 'NOSPACE' in etcd.alarms or etcd.full != []
          fail_msg: The NOSPACE alarm is not raised and no database was seen at its quota, so the history stays. To drop it all the same, add --force -e without_alarm=true.

      - run_once: true
        block:
          - name: Name the faults of this version
            debug: { msg: "{{ etcd.defrag_warnings | join(' ') }}" }
            when: etcd.defrag_warnings != []

          - name: Save a snapshot, which a rollback keeps
            etcd_snapshot: { folder: "{{ snapshots }}" }
            register: snapshot

          - name: Drop the history of the keys
            etcd_compact: { revision: "{{ snapshot.revision }}", alarm: "{{ '' if without_alarm else 'NOSPACE' }}" }

  - name: Defragment the followers
    hosts: *members
    serial: 1
    on_failure: keep
    environment: *etcdctl
    vars: &vars
      # With no alarm, the first member to shrink may be the only one that was full, and the others are nearly so.
      alarm: "{{ 'NOSPACE' if 'NOSPACE' in etcd.alarms and not without_alarm else '' }}"
    tasks:
      - import_tasks: tasks/defragment-etcd.yaml
        when: not etcd.own.leader

  - name: Defragment the leader
    hosts: *members
    serial: 1
    on_failure: keep
    environment: *etcdctl
    vars: *vars
    tasks:
      - import_tasks: tasks/defragment-etcd.yaml
        when: etcd.own.leader

  - name: Disarm the alarm
    hosts: *members
    any_errors_fatal: true
    on_failure: keep
    environment: *etcdctl
    tasks:
      - import_tasks: tasks/await-etcd.yaml

      - run_once: true
        block:
          - name: Check that the databases now fit
            assert:
              that: now.fill < max_fill
              fail_msg: >-
                The live keys alone take {{ now.fill }}% of the quota{{ ', so the alarm stays' if now.alarms else '' }}. Delete keys with
                etcdctl del, or raise --quota-backend-bytes, and apply this playbook again.

          - name: Say whose room is not known
            not_checked: The quota of {{ unknown | join(', ') }} could not be read from etcd's metrics with curl, so it is not known how much room there is now.
            vars: { unknown: "{{ now.members | selectattr('quota', 'none') | map(attribute='name') | list }}" }
            when: unknown != []

          - name: Disarm the alarm
            etcd_disarm:

      - import_tasks: tasks/write-to-etcd.yaml

      - name: Check that the alarm stays away
        etcd_status:
        register: after
        until: after.healthy and after.alarms == []
        retries: 2
        delay: 1
        run_once: true

  - name: Shrink the services' clusters that are full
    hosts: masters:etcd
    on_failure: keep
    environment: *etcdctl
    tasks:
      - import_tasks: tasks/choose-kubectl-host.yaml

      # The API may not have answered until now.
      - import_tasks: tasks/etcd-nospace/find-full-services.yaml
        vars: { api_tries: "{{ 1 + settle // 10 }}" }

      - name: Check that the clusters that were full were seen again
        assert:
          that: not unseen or ansible_play_hosts | map('extract', hostvars) | selectattr('were_full', 'defined') | list == []
          fail_msg: "A service's etcd was full, and cannot be looked at now: {{ unseen }}"
        when: inventory_hostname == kubectl_host or not kubectl_host

      - name: Check that the pods could be listed this time
        assert:
          that: not blind
          fail_msg: >-
            {{ "The hosts' own etcd takes writes again, but" if after.healthy | default(false) else 'So far,' }} it is not
            known whether a service's etcd is full: {{ unseen }}. Once that is mended, run runbook resume.
        when: inventory_hostname == kubectl_host or not kubectl_host

      - when: inventory_hostname == kubectl_host
        block:
          - name: Shrink each in turn
            include_tasks: tasks/etcd-nospace/shrink-service.yaml
            loop: "{{ full_services }}"
            loop_control: { loop_var: service, label: "{{ service.name }}" }

          - name: Check that none was left out
            assert: { that: "held_up == []", fail_msg: "{{ held_up | join(' ') }}" }
