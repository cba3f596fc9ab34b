title: Octavia closes idle connections to the Kubernetes API
description: >-
  The load balancer cuts a connection that is silent for 50 seconds, and a watch can be silent for longer. This playbook
  raises both idle timeouts, through Octavia's API or on the amphorae, and holds a silent connection to prove it.
outcome: contains
symptoms:
  - "error: update acceptor rejected docker-registry-1: watch closed before Until timeout"
  - "watch closed before Until timeout"
notes: |
  The inventory needs one or both of these groups:

  - `openstack` holds one host where the `openstack` command works. It may be `localhost`.
  - `amphorae` holds the balancer's virtual machines, with SSH and sudo. An active/standby pair has two.

  ## What it does

  1. On Rocky (OpenStack 14) or later, the playbook sets the listener's timeouts through Octavia's API. That is a
     lasting cure.
  2. On Queens, or with no `openstack` group, the playbook edits haproxy.cfg on each amphora in turn and reloads
     HAProxy. That lasts until the balancer's next update or failover. To make it last on Queens, give the controllers a
     custom `haproxy_template`.
  3. It holds a silent connection for a little longer than the old limit, to prove the new one. The silence is at most
     85 seconds, because kube-apiserver itself closes a connection with no request after 90.

  ## What cannot be undone

  Everything can be undone: `runbook rollback` puts the old timeouts back.

  ## When it stops

  The playbook changes nothing if several listeners fit, the balancer is not `ACTIVE`, one amphora of a pair is missing,
  or the API does not answer from the host `client`.

  The check fails if it cannot be sure which timeouts are in force:

  - The credentials see no listener at all.
  - The listener is not `ACTIVE`.
  - One amphora of a pair was not read.
  - An amphora's file is newer than its running HAProxy. With `--force`, the playbook loads that file.

  ## Limits

  Connections that are already open keep the old limit, and you must start failed deployments again. The playbook has
  not been tried on a real OpenStack cloud.

inputs:
  timeout: { type: duration, default: 500s, min: 1, max: 24d, help: How long a connection may be silent }
  ports: { type: list, default: ["6443", "8443"], pattern: '\d+', help: The API's listener is the one on any of these ports }
  listener: { type: string, default: "", help: "The listener's ID, if several fit" }
  openrc: { type: string, default: "", help: A file with the OS_ variables on the openstack host }
  cloud: { type: string, default: "", help: "The cloud's name in clouds.yaml, in place of openrc" }
  client: { type: string, default: localhost, help: The host that tries the API through the balancer }
  endpoint: { type: string, default: "", help: "The API's HOST:PORT as that host sees it, if not the virtual IP" }

detect:
  - name: Read the idle timeouts
    hosts: &sources openstack:amphorae
    vars:
      wanted: &milliseconds "{{ timeout * 1000 }}"
      saw: "{{ ansible_play_hosts | map('extract', hostvars) | list }}"
      apis: "{{ saw | selectattr('api.found', 'defined') | map(attribute='api') | list }}"
      files: "{{ saw | selectattr('amphora.found', 'defined') | map(attribute='amphora') | list }}"
    tasks:
      - when: inventory_hostname == groups.openstack | default([]) | first | default('')
        block:
          - name: Ask Octavia's API
            octavia_listener: &chosen
              ports: "{{ ports }}"
              id: "{{ listener }}"
              openrc: "{{ openrc }}"
              cloud: "{{ cloud }}"
            register: api
            timeout: 60

          # OVN lists these timeouts, and has no proxy to apply them.
          - when: api.found and api.provider != 'ovn'
            block:
              - name: Check that the timeouts can be read
                assert:
                  that: api.tunable or groups.amphorae | default([]) | length > 0
                  fail_msg: >-
                    This Octavia is older than Rocky, and only its amphorae know the timeouts. Put them in the
                    group "amphorae"; "openstack loadbalancer amphora list" gives their addresses.
                  quiet: true

              - name: Report the listener's timeouts
                finding: >-
                  Listener {{ api.name or api.id }} closes connections that are silent for {{ api.lowest }} ms
                  (client {{ api.client }}, member {{ api.member }})
                when: (api.lowest or wanted) < wanted

      - when: "'amphorae' in group_names"
        block:
          - name: Read the amphora's files
            amphora_listener: { ports: "{{ ports }}", id: "{{ listener }}" }
            register: amphora
            become: true

          - name: Report the amphora's timeouts
            finding: HAProxy closes connections to {{ amphora.endpoint }} that are silent for {{ amphora.lowest }} ms
            when: amphora.found and (amphora.lowest or wanted) < wanted

      - name: Gather the listener as each host saw it
        set_fact:
          from_api: "{{ apis | selectattr('found') | list }}"
          from_files: "{{ files | selectattr('found') | list }}"
          wanted: *milliseconds
        run_once: true

      - when: (from_api + from_files) | map(attribute='lowest') | select | select('lt', wanted) | list | length == 0
               or (from_api and from_api[0].provider == 'ovn')
        run_once: true
        block:
          - import_tasks: tasks/rule-out-octavia.yaml

plays:
  - name: Check before changing anything
    hosts: *sources
    run_once: true
    any_errors_fatal: true
    tasks:
      - name: Choose the API if it can raise the timeouts, and else the amphorae
        set_fact:
          through_api: "{{ from_api | map(attribute='lowest') | select | select('lt', wanted) | list | length > 0 }}"
          seen: "{{ from_api + from_files }}"

      - name: Check that there is one listener
        assert:
          that: seen | map(attribute='id') | unique | length == 1
          fail_msg: >-
            The inventory must lead to one listener, and leads to: {{ seen | map(attribute='id') | unique | join(', ') or 'none' }}.
            Set -e listener or -e ports.
          quiet: true

      - name: Check that no amphora is left out
        assert:
          that: from_files | length >= from_files[0].amphorae
          fail_msg: >-
            The balancer has {{ from_files[0].amphorae }} amphorae, and only {{ from_files | length }} could be read.
            The old limit would come back when the other takes over.
          quiet: true
        when: from_files and not through_api

      - name: Choose the address to try
        set_fact: { target: "{{ endpoint or seen[0].endpoint }}" }

      - block:
          - name: Check that the API answers through the balancer
            idle_connection: { endpoint: "{{ target }}", silence: 0 }
            delegate_to: "{{ client }}"
        rescue:
          - name: Stop, since the fix could not be proved
            fail:
              msg: >-
                The API does not answer at {{ target }} from {{ client }} ({{ ansible_failed_result.msg }}).
                If it is up, give its floating IP
                with -e endpoint=HOST:PORT, or a host that reaches it with -e client.

  - name: Raise the timeouts through the API
    hosts: "{{ (groups.openstack | default([]))[:1] }}"
    any_errors_fatal: true
    tasks:
      - name: Set both timeouts of the listener
        octavia_listener: { <<: *chosen, raise_to: "{{ wanted }}" }
        when: through_api

  - name: Raise the timeouts on the amphorae
    hosts: "{{ groups.amphorae | default([]) }}"
    become: true
    serial: 1
    on_failure: rollback_all
    tasks:
      - when: amphora.found and not through_api
        block:
          - name: Raise the frontend's timeout
            haproxy_setting: &raise
              path: "{{ amphora.path }}"
              unit: "{{ amphora.unit }}"
              section: frontend {{ amphora.id }}
              setting: timeout client
              value: "{{ wanted }}"
              raise_only: true

          - name: Raise the backends' timeout
            haproxy_setting: { <<: *raise, section: "backend {{ item }}", setting: timeout server }
            loop: "{{ amphora.backends }}"

          - name: Reload HAProxy
            haproxy_reload: { unit: "{{ amphora.unit }}", socket: "{{ amphora.socket }}" }

  - name: Verify
    hosts: *sources
    run_once: true
    tasks:
      - name: Hold a silent connection past the old limit
        idle_connection:
          endpoint: "{{ target }}"
          silence: "{{ [(old_limit / 1000) | round | int + 1, 85] | min }}"
        delegate_to: "{{ client }}"
        vars:
          old_limit: "{{ seen | map(attribute='lowest') | select | list | default([wanted], true) | min }}"

      - name: Say what is left to do
        debug:
          msg: |-
            Start the failed deployments again: oc rollout retry dc/NAME
            {%- if not through_api %}

            Octavia overwrites this edit at the balancer's next update or failover.
            {%- endif %}
