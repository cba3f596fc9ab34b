# Takes daemon, an item of triage.restart. Every host comes through here, and the daemon's own does the work.
- import_tasks: look.yaml

- name: Note whether {{ daemon.name }} still needs it
  set_fact: { due: "{{ triage.restart | selectattr('name', 'eq', daemon.name) | list }}" }

- when: inventory_hostname == daemon.host and due != []
  block:
    - name: Wait until Ceph says that {{ daemon.name }} may stop
      ceph_status: { stopping: "{{ daemon.name }}", timeout: "{{ ceph_timeout }}" }
      register: asked
      until: asked.ok_to_stop or asked.cluster is none or asked.attempts * 2 > settle
      retries: "{{ settle }}"
      delay: 2
      when: due[0].state == 'running'

    - name: Check that it may
      assert:
        that: asked.ok_to_stop
        fail_msg: "{{ daemon.name }} is left running, as Ceph does not tell its host that it may stop: {{ asked.objections | join('; ') }}."
      when: due[0].state == 'running'

    - vars: { holds_data: "{{ daemon.type == 'osd' and due[0].state == 'running' }}" }
      block:
        - name: Keep Ceph from moving its data meanwhile
          ceph_flag: { name: noout, timeout: "{{ ceph_timeout }}" }
          delegate_to: "{{ triage.asker }}"
          register: noout
          when: holds_data

        - name: Start {{ daemon.name }}
          ceph_restart: { name: "{{ daemon.name }}", from: "{{ due[0].state }}", timeout: "{{ ceph_timeout }}" }
          register: started

        - name: Check that it was not skipped
          assert:
            that: started is not skipped
            fail_msg: "{{ daemon.name }} was not started. To go on without it, apply this again with -e leave={{ daemon.name }}."

        - name: Check that it gets through its start
          ceph_watch: &watch { name: "{{ daemon.name }}", run: "{{ started.run }}", seconds: "{{ watch }}" }

        # With no quorum, Ceph may stay silent until another monitor is back too.
        - when: triage.quorum
          block:
            - name: Wait until Ceph counts it as up
              ceph_status: { timeout: "{{ ceph_timeout }}" }
              delegate_to: "{{ triage.asker }}"
              register: seen
              until: daemon.name in seen.cluster.up | default([]) or seen.attempts * (ceph_timeout if seen.hangs else 2) > settle
              retries: "{{ settle }}"
              delay: 2

            - name: Check that it stays up
              ceph_watch: *watch

            - name: Check that it came up
              assert:
                that: daemon.name in seen.cluster.up | default([])
                fail_msg: "{{ daemon.name }} runs, but Ceph does not count it as up. Look at its log, network and clock."

            # A manager that stands by takes no requests, and a read-only key may send none.
            - name: Send it a request
              probe: timeout {{ (ceph_timeout * 4) | quote }} ceph tell {{ daemon.name | quote }} version
              delegate_to: "{{ triage.asker }}"
              when: daemon.type != 'mgr' and not seen.read_only

        - name: Note its run, for the last check
          set_fact: { runs: "{{ runs + [{'name': daemon.name, 'run': started.run}] }}" }
      always:
        - name: Give noout its earlier value
          ceph_flag: { name: noout, state: "{{ noout.before }}", timeout: "{{ ceph_timeout }}" }
          delegate_to: "{{ triage.asker }}"
          when: holds_data and noout.before is defined
