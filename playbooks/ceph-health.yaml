title: A Ceph daemon is down or has crashed
description: >-
  A monitor, manager, OSD or metadata server has died or hangs. This playbook restarts each in turn through systemd,
  monitors first, and stops if one dies again. Then it saves and archives the crash reports, and names every code that
  is left.
outcome: contains
caused_by: { root-disk-full: same_host, clock-skew: any_host }
symptoms:
  - "1/3 mons down, quorum"
  - "1 osds down"
  - "OSD_DOWN"
  - "MON_DOWN"
  - "no active mgr"
  - "insufficient standby MDS daemons available"
  - "1 filesystem is degraded"
  - "1 daemons have recently crashed"
  - "1 failed cephadm daemon(s)"
  - "monclient(hunting): authenticate timed out after"
  - "RADOS timed out (error connecting to the cluster)"
notes: |
  The playbook works on the storage nodes and the group `ceph`, with the systemd units of cephadm or of packages. One
  host must have the `ceph` command and an administrator's key.

  ## What it does

  1. The playbook brings back the monitors. If `ceph` hangs, the playbook starts the monitors that have failed, and
     judges the rest once they have a quorum.
  2. It brings back the managers, OSDs and metadata servers, one at a time. It sets `noout` while a running OSD
     restarts.
  3. It shows each new crash, saves its report in the folder `reports` on the host that it names, and archives it. The
     crashes of a daemon that is still down are not archived.
  4. It names every health code that is left, muted ones included.

  A daemon that has failed, or crashes in a loop, has its start limit reset and is started. A daemon that has run for
  `patience` and still does not count as up is restarted, if Ceph says that it may stop. To restart a slow OSD or a
  metadata server with no clients, name it: `-e restart=osd.3`. Once a daemon is up, the playbook sends it a request,
  unless it is a manager or a monitor that was started without a quorum.

  These daemons are left alone unless `restart` names them:

  - The daemon was stopped cleanly, is disabled, was marked out by hand, or has `noout` on itself or its host. Somebody
    may have meant that.
  - The daemon is a monitor that answers outside the quorum, or that runs while the monitors' clocks differ. The fault
    is in the network or the clocks.

  A daemon that is masked, destroyed, kept down by `noup`, on a host in maintenance or named by `leave` is never
  touched, even with `restart` or `--force`.

  ## What cannot be undone

  Starting or restarting a daemon cannot be undone, and neither can archiving a crash. `noout` gets its earlier value
  back, also after a failure. If the run is killed while `noout` is set, `runbook resume` or `runbook rollback` sets it
  back.

  ## When it stops

  - A daemon dies again. The run shows its log and the kernel's complaints about drives, and a resume does not start it
    again. Repair it and apply the playbook again, or name it in `leave` to go on with the others.
  - `ok-to-stop` still says no after `settle`, or the daemon is the only manager. Data or the quorum would be lost for a
    time.
  - A daemon is running, and Ceph cannot be asked whether it may stop, because there is no quorum or its host has no
    key. CSM's `client.ro` key is enough.
  - The hosts belong to two clusters, whose daemons have the same names.

  If a host is unreachable, the others are repaired and the run fails. Apply the playbook again when the host is back.

  The run also fails if, at the end, a daemon that Ceph needs is down, a placement group is inactive or short of a copy,
  or Ceph reports an error. If the playbook can do nothing about these, its check fails and `diagnose` does not suggest
  it. No other code fails the run. cephadm may take ten minutes to notice a restart, so `CEPHADM_FAILED_DAEMON` counts
  only if it names a daemon that is not up, or another of cephadm's services.

  ## Limits

  The playbook does not measure the latency of OSDs, or restart gateways and cephadm's other services. It never zaps or
  purges an OSD, or marks one in or out. It does not use `ceph orch`, which needs a quorum and a manager. It has not
  been tried with the real cephadm and its containers.

inputs:
  restart: { type: list, default: [], pattern: &daemon '(mon|mgr|osd|mds)\.[\w.-]+', help: "Daemons to restart even if they are up, or may be down on purpose" }
  leave: { type: list, default: [], pattern: *daemon, help: Daemons to leave alone }
  patience: { type: duration, default: 5m, help: How long a daemon that runs may take to come up by itself }
  watch: { type: duration, default: 15s, help: "How long a daemon must last after its start, and again once it is up" }
  settle: { type: duration, default: 5m, help: The least time that each wait for Ceph gets }
  ceph_timeout: { type: duration, default: 20s, min: 1, help: How long one ceph command may take }
  reports: { type: string, default: /var/log/ceph/crash-reports, pattern: /.*, help: The folder for the crash reports }

detect:
  - name: Look at Ceph's health
    hosts: storage:ceph
    vars: { restarted: [] }
    tasks:
      - import_tasks: tasks/ceph-health/look.yaml

      - import_tasks: tasks/ceph-health/check-judged.yaml

      - name: Say that there is no Ceph
        not_installed: There is no /etc/ceph/ceph.conf, and no Ceph daemon.
        when: not ceph.present

      - when: triage is not skipped
        block:
          - name: Report a daemon to restart
            finding: "{{ item.why }}{{ '' if triage.quorum else ', and ceph hangs' }}"
            loop: "{{ triage.restart | selectattr('host', 'eq', inventory_hostname) | list }}"
            loop_control: { label: "{{ item.name }}" }

          - name: Report the crashes
            finding: Ceph has new crash reports of {{ triage.crashes | map(attribute='daemon') | unique | join(', ') }}
            when: triage.crashes != [] and inventory_hostname == triage.asker

          - import_tasks: tasks/ceph-health/remark.yaml

          - name: Check that a restart can do something for what is wrong
            assert:
              that: triage.restart != [] or triage.crashes != [] or triage.troubles == []
              fail_msg: "{{ triage.troubles | join('. ') }}."

# any_errors_fatal is on blocks, since on a play it would let a host that is dead from the start stop the repair of the others.
plays:
  - name: Bring back the monitors
    hosts: storage:ceph
    on_failure: keep
    vars: { restarted: [] }
    tasks:
      - any_errors_fatal: true
        block:
          - name: Check that there is a Ceph
            assert:
              that: triage is not skipped
              fail_msg: No host of this run has Ceph.

          # A monitor that is up can wait until the dead are back.
          - name: List the monitors that are down
            set_fact:
              monitors: "{{ triage.restart | selectattr('type', 'eq', 'mon') | rejectattr('state', 'eq', 'running') | list }}"
              others: "{{ triage.restart }}"
              had_quorum: "{{ triage.quorum }}"
              runs: []

          - name: Take each in turn
            include_tasks: tasks/ceph-health/revive.yaml
            loop: "{{ monitors }}"
            loop_control: &each { loop_var: daemon, label: "{{ daemon.name }}" }

          - when: not had_quorum
            block:
              - name: Wait for a quorum
                ceph_status: { timeout: "{{ ceph_timeout }}" }
                register: seen
                until: >-
                  monitors | map(attribute='name') | difference(seen.cluster.up | default([])) == []
                  or seen.attempts * (ceph_timeout if seen.hangs else 2) > settle
                retries: "{{ settle }}"
                delay: 2
                when: inventory_hostname == triage.asker

              - name: Look again
                include_tasks: tasks/ceph-health/look.yaml

              - name: Check that the monitors have one
                assert:
                  that: triage.quorum
                  fail_msg: "{{ triage.troubles | join('. ') }}."

              - name: List what else is down
                set_fact: { others: "{{ triage.restart }}" }

  - name: Bring back the other daemons
    hosts: storage:ceph
    on_failure: keep
    vars: { restarted: "{{ monitors | map(attribute='name') | list }}" }
    tasks:
      - any_errors_fatal: true
        block:
          - name: Take each in turn
            include_tasks: tasks/ceph-health/revive.yaml
            loop: "{{ others | rejectattr('name', 'in', restarted) | list }}"
            loop_control: *each

  - name: Archive the crashes, and verify
    hosts: storage:ceph
    on_failure: keep
    vars: { restarted: "{{ ansible_play_hosts | map('extract', hostvars, 'runs') | flatten | map(attribute='name') | list }}" }
    tasks:
      - any_errors_fatal: true
        block:
          - name: Wait until Ceph has recovered
            ceph_status: { timeout: "{{ ceph_timeout }}" }
            register: seen
            until: seen.settled or seen.attempts * (ceph_timeout if seen.hangs else 2) > settle
            retries: "{{ settle }}"
            delay: 2
            when: inventory_hostname == triage.asker and triage.stuck == []

          - import_tasks: tasks/ceph-health/look.yaml

          - name: Check that no daemon has died again
            ceph_watch: { name: "{{ item.name }}", run: "{{ item.run }}" }
            loop: "{{ runs }}"
            loop_control: { label: "{{ item.name }}" }

          - name: Save and archive the crashes
            ceph_archive:
              ids: "{{ triage.crashes | map(attribute='id') | list }}"
              folder: "{{ reports }}"
              timeout: "{{ ceph_timeout }}"
            when: inventory_hostname == triage.asker and triage.crashes != []

          - name: Wait until the monitors have heard of that
            ceph_status: { timeout: "{{ ceph_timeout }}" }
            register: seen
            until: >-
              'RECENT_CRASH' not in seen.cluster.checks | default([]) | map(attribute='code')
              or seen.crashes != [] or seen.attempts > 10
            retries: 10
            delay: 2
            when: inventory_hostname == triage.asker and triage.crashes != []

          - name: Look once more
            include_tasks: tasks/ceph-health/look.yaml
            when: triage.crashes != []

          - import_tasks: tasks/ceph-health/check-judged.yaml

          - import_tasks: tasks/ceph-health/remark.yaml

          - name: Check that every daemon is up, and no data is at risk
            assert:
              that: triage.troubles == [] and hostvars[triage.asker].ceph.settled
              fail_msg: "{{ triage.troubles | join('. ') or 'No manager sees every placement group active, with all its copies' }}."
