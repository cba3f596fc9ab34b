title: Unbound has a dead forwarder, bad records or a hung manager job
description: >-
  CSM's resolver fails, or learns no new names. This playbook deletes a hung job, has the manager write the records
  again, replaces or drops a dead forwarder, restarts the pods, and looks a name up.
outcome: contains
alerts: [KubeJobNotCompleted, KubeDeploymentReplicasMismatch]
symptoms:
  - "error: Bad local-data RR"
  - "fatal error: Could not set up local zones"
  - "error parsing local-data: Empty label"
  - "Could not resolve host: api-gw-service-nmn.local"
  - "Host api-gw-service-nmn.local not found: 3(NXDOMAIN)"
  - "lookup spire-postgres-pooler.spire.svc.cluster.local: Try again"
notes: |
  The playbook is for the chart `cray-dns-unbound` in the namespace `services`. It works through the first master that
  answers, which needs `kubectl` and `bash`. It cannot check Unbound while the Kubernetes API is down.

  ## What it does

  The manager is the job that writes Unbound's records. The playbook takes only the steps that are needed.

  1. If a job of the manager has run for longer than `hung_after`, the playbook deletes that job and runs the manager
     once.
  2. If the records are empty, lack `internal_name`, or have an entry that Unbound refuses, the playbook runs the
     manager. If they cannot be decoded, the playbook empties them first, since the manager would stop at them too.
  3. If no forwarder of a zone answers and Unbound resolves nothing there, the playbook replaces the forwarders with
     those of `-e forwarders=ADDRESS,...`. If you give none, the playbook drops the zone for 24 hours.
  4. It restarts the pods if the records or forwarders were repaired, or if the pods are down or answer without the
     records.
  5. It looks a name up.

  The site's own names do not resolve while a zone is dropped. `runbook expire` brings the zone back once its forwarders
  answer. Put a new forwarder in `customizations.yaml` too, or the next upgrade brings the old one back.

  ## What cannot be undone

  The deletion of a job cannot be undone, and neither can what the manager writes. A rollback sets back only the key of
  the ConfigMap that was edited, resumes the manager and restarts the pods.

  The manager replaces the whole ConfigMap whenever a record changes. After that, `runbook rollback` and
  `runbook expire` report a conflict. With `--force`, either one sets back that one key.

  ## When it stops

  - One of `forwarders` does not resolve names.
  - The manager is suspended. Somebody chose that, so the playbook does not run it.
  - The manager fails, or the records are still bad after it. New pods would not get ready, and the old ones may still
    have good records.
  - The manager writes the bad entry again. The entry comes from Kea, SLS or SMD, and you must correct it there. Until
    then, `-e suspend_manager=true` suspends the manager and takes only that entry out.
  - Every pod is ready, but the resolver's address is silent. The fault is on the way to the pods.
  - While the prompt was open, the records went bad, a forwarder came back, or the ConfigMap's value changed.

  ## Limits

  The playbook does not look at `custom_records.conf`, at the nodes' `nscd`, or at forwarders that are given by name or
  use TLS. A forwarder that answers with an error counts as alive.

  While Unbound itself is silent, no forwarder counts as dead, since a firewall may let only the pods through. If both
  are down, the first run brings the pods back and fails, and a second run repairs the forwarder.

  The playbook has not been tried with CSM's real manager, Kea, SLS or SMD.

inputs:
  forwarders: { type: list, default: [], pattern: '[0-9a-fA-F.:]+(@[0-9]+)?', help: "The addresses to use in place of dead forwarders. With none, their zone is dropped for a day" }
  suspend_manager: { type: bool, default: false, help: "If the manager writes a bad entry again, suspend it and take the entry out" }
  hung_after: { type: duration, default: 10m, min: 1, help: How long a job of the manager may run }
  settle: { type: duration, default: 10m, min: 1, help: "How long the manager, or a restart, may take" }
  resolver: { type: string, default: 10.92.100.225, pattern: '[0-9a-fA-F.:]+(@[0-9]+)?', help: The address of Unbound's Service }
  internal_name: { type: string, default: api-gw-service-nmn.local, pattern: '([\w-]{1,63}\.?)+', help: A name that the records must have }
  kubeconfig: { type: string, default: "", help: "The admin kubeconfig on the masters, if it is not in a usual place" }

detect:
  - name: Look at Unbound
    hosts: masters
    tasks:
      - name: Find the masters that answer
        ping:

      - import_tasks: tasks/unbound-dns/look.yaml
        run_once: true

      - name: Say that there is no Unbound
        not_installed: "{{ dns.absence }}"
        when: not dns.present

      - when: dns.present
        run_once: true
        block:
          - &guard
            name: Check that the fault is Unbound's own
            assert: { that: dns.obstacle is none, fail_msg: "{{ dns.obstacle }}", quiet: true }

          - name: Report the fault
            finding: "{{ item }}"
            loop: "{{ dns.faults }}"

          - &remarks
            name: Say what else is odd
            debug: { msg: "{{ dns.remarks | join(' ') }}" }
            when: dns.remarks != []

plays:
  - name: Mend the records
    hosts: masters
    run_once: true
    on_failure: keep
    environment: &cluster { K8S_AUTH_KUBECONFIG: "{{ dns.kubeconfig | default(kubeconfig) }}" }
    tasks:
      - import_tasks: tasks/unbound-dns/look.yaml

      - name: Check that there is an Unbound
        assert: { that: dns.present, fail_msg: "{{ dns.absence | default }}", quiet: true }

      - *guard

      - &new_forwarders
        name: Check that the new forwarders work
        assert:
          that: dns.forwarding.useless == []
          fail_msg: "{{ dns.forwarding.useless | join(', ') }} resolves no name for this host, so it is no better."
          quiet: true

      - name: Note whether the pods need new records
        set_fact: { had_good_records: "{{ dns.records.state == 'good' }}" }

      - name: Check that the manager may run
        assert:
          that: had_good_records or not dns.manager.suspended or (suspend_manager and dns.records.state == 'bad')
          fail_msg: The CronJob {{ dns.manager.name }} is suspended, so it is not run. Find out why, and resume it.
          quiet: true

      - name: Delete the hung jobs
        k8s:
          state: absent
          api_version: batch/v1
          kind: Job
          namespace: services
          name: "{{ item.name }}"
          delete_options: { propagationPolicy: Background, preconditions: { uid: "{{ item.uid }}" } }
        loop: "{{ dns.manager.hung }}"
        loop_control: { label: "{{ item.name }}" }

      - name: Empty the records that cannot be decoded
        k8s_json_patch: &clean { kind: ConfigMap, namespace: services, name: cray-dns-unbound, patch: "{{ dns.records.patch }}" }
        when: dns.records.state == 'unreadable'

      - import_tasks: tasks/unbound-dns/run-manager.yaml
        when: not dns.manager.suspended and (not had_good_records or dns.manager.hung != [])

      - include_tasks: tasks/unbound-dns/look.yaml
        when: not had_good_records or dns.manager.hung != []

      - when: dns.records.state == 'bad'
        block:
          - name: Check that the bad entry has gone
            assert:
              that: suspend_manager
              fail_msg: >-
                {{ dns.faults | first }}. The manager has run and it is still there, so mend it in Kea, SLS or SMD. To take it
                out until then, while no new name is added, run this again with -e suspend_manager=true.
              quiet: true

          - name: Suspend the manager
            k8s: { state: patched, api_version: batch/v1, kind: CronJob, namespace: services, name: "{{ dns.manager.name }}", definition: { spec: { suspend: true } } }

          - name: Take the bad entries out
            k8s_json_patch: *clean

          - include_tasks: tasks/unbound-dns/look.yaml

      - *new_forwarders

      - name: Note the forwarders to drop
        set_fact: { dropped: "{{ [] if forwarders else dns.forwarding.dead | map(attribute='servers') | flatten | unique }}" }

  - name: Have the pods load what is mended
    hosts: masters
    run_once: true
    on_failure: keep
    environment: *cluster
    tasks:
      - import_tasks: tasks/unbound-dns/reload.yaml
        when: dropped == [] and not (had_good_records and dns.resolves and dns.records.state == 'good' and dns.forwarding.dead == [])

  - name: Drop the dead forwarders for a day
    hosts: masters
    run_once: true
    on_failure: keep
    environment: *cluster
    temporary:
      for: 24h
      check:
        - name: Ask the dropped forwarders
          unbound_status: { resolver: "{{ resolver }}", forwarders: "{{ dropped }}", kubeconfig: "{{ kubeconfig }}" }
          register: later
        - name: Check that they answer again
          assert:
            that: later.forwarding.useless == []
            fail_msg: "{{ later.forwarding.useless | join(', ') }} still gives no answer"
    tasks:
      - import_tasks: tasks/unbound-dns/reload.yaml
        when: dropped != []

  - name: Verify
    hosts: masters
    run_once: true
    tasks:
      - name: Look the name up, three times in a row
        unbound_status:
          resolver: "{{ resolver }}"
          lookup: "{{ internal_name }}"
          hung_after: "{{ hung_after }}"
          kubeconfig: "{{ kubeconfig }}"
        register: dns
        until: dns.resolves and dns.faults == []
        consecutive: 3
        retries: 10
        delay: 1

      - *remarks
