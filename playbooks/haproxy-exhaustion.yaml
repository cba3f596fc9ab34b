title: Stuck kubectl processes have used up HAProxy's connections
description: >-
  A health check leaks "kubectl rollout status" processes, and each holds a connection until HAProxy has none left for
  the Kubernetes API. This playbook raises the limit for a day, kills them, and checks that the API answers.
outcome: contains
alerts: [HAProxyBackendFull, KubeAPIDown, KubeAPIErrorBudgetBurn, KubeClientErrors]
symptoms:
  - "Unable to connect to the server: net/http: TLS handshake timeout"
  - "Unable to connect to the server: EOF"
  - "https://10.252.1.2:6442: net/http: TLS handshake timeout"
  - "https://10.252.1.2:6443: net/http: TLS handshake timeout"
  - "curl: (35) OpenSSL SSL_connect: SSL_ERROR_SYSCALL in connection to 10.252.1.2:6442"
  - "curl: (35) OpenSSL SSL_connect: SSL_ERROR_SYSCALL in connection to 10.252.1.2:6443"
  - 'error sending request: Post "https://10.252.1.2:6442/apis/": EOF'
  - 'couldn''t get current server API group list: Get "https://10.252.1.2/api?timeout=32s": EOF'
  - "Error from server (BadRequest): the server rejected our request for an unknown reason"
notes: |
  If you need `kubectl` before the fix is done, add `-e bypass=true`. The run then starts as
  [`apiserver-bypass`](apiserver-bypass.md) does.

  ## What it does

  1. If a connection limit is full on any HAProxy, the playbook raises that limit on all of them for 24 hours. It
     reloads one HAProxy at a time, and never restarts one, because HAProxy also carries etcd's clients.
  2. It kills the stuck kubectl processes on the masters and workers. The prompt shows each one's age, user and
     terminal.
  3. It waits for the connections to fall, and checks that the API answers.
  4. It names what started the processes. On CSM that is usually a goss test that waits for the weave-net DaemonSet.

  If no limit is full but a node has more than `normal` such processes, the playbook only kills them. If the global
  limit is full mostly of other traffic, the playbook only raises the limit. It spares a kubectl that was started at a
  terminal, or directly by `ssh`, in the last 15 minutes, unless you add `-e terminal_age=0`.

  HAProxy is looked for on the group `balancers`, or on `masters` if there is no such group. Its files, sockets, unit
  and API proxy are learnt from the running process, and an input overrides each. If it has no socket, its connections
  are counted.

  A server's limit goes up to `maxconn`. A limit that the servers share, on a `bind` line, a frontend or `global`, goes
  up to their sum. A limit from `defaults` is overridden in the API's own section. A higher limit is never lowered, and
  a server that was drained through a socket stays drained.

  ## What cannot be undone

  The kill cannot be undone. `runbook rollback` puts the old limit back. After 24 hours `runbook expire` does so too, if
  the connections fit under it.

  ## When it stops

  - It finds neither a full limit nor stuck processes, and yet the API does not answer. The run fails, and says where a
    request stops.
  - A reload fails. That host's file is restored, and the other hosts' files are left alone. The kill still reaches
    every node that answers, and the run then fails. The same happens if an HAProxy is down.
  - A host has more than `max_kills` such processes. None is killed there.

  ## Limits

  The leak goes on until you fix its source. Until then, schedule [`kubectl-cleanup`](kubectl-cleanup.md).

  The playbook cannot raise the limits of an HAProxy in a container, or of one that nothing can reload. The run says so,
  and the kill alone makes room.

inputs:
  maxconn: { type: int, default: 2500, min: 1, max: 1000000, help: The raised limit of connections to each API server }
  bypass: { type: bool, default: false, help: First write a kubeconfig that goes round HAProxy }
  kill_all: { type: bool, default: false, help: 'Kill every kubectl, not only "kubectl rollout status"' }
  min_age: { type: duration, default: 0, help: Spare processes younger than this }
  terminal_age: { type: duration, default: 15m, help: Spare processes at a terminal that are younger than this }
  max_kills: { type: int, default: 5000, min: 1, help: "With more than this on a host, kill none there and fail" }
  normal: { type: int, default: 5, min: 0, help: How many such processes a healthy node may have }
  settle: { type: duration, default: 2m, help: How long the connections may take to fall }
  kubeconfig: { type: string, default: "", help: "The admin kubeconfig on the masters, if it is not in a usual place" }
  bypass_kubeconfig: { type: string, default: /root/admin-direct.conf, help: Where the bypass kubeconfig goes }
  apiserver_port: { type: int, default: 6443, min: 1, max: 65535, help: The port of the API servers }
  backend: { type: string, default: "", help: "HAProxy's backend for the API servers, in place of the one that is learnt" }
  haproxy_config: { type: list, default: [], help: "HAProxy's configuration files and folders, in place of those that are learnt" }
  haproxy_unit: { type: string, default: "", help: "HAProxy's systemd unit, in place of the one that is learnt" }
  stats_socket: { type: string, default: "", help: "HAProxy's stats socket, in place of the one that is learnt" }
  master_socket: { type: string, default: "", help: "HAProxy's master socket, in place of the one that is learnt" }

detect:
  - name: Find the API
    hosts: masters
    independent: true
    tasks:
      - import_tasks: tasks/read-api-address.yaml

  - name: Look at HAProxy
    hosts: &balancers "{{ 'balancers' if groups.balancers | default([]) else 'masters' }}"
    independent: true
    vars: &shared
      kubectl_arguments: "{{ [] if kill_all else ['rollout', 'status'] }}"
      api_address: >-
        {{ groups.masters | map('extract', hostvars) | map(attribute='cluster.server', default='')
           | select | first | default('') }}
      all_balancers: >-
        {{ groups.balancers | default(groups.masters, true) | map('extract', hostvars)
           | map(attribute='balancer', default={}) | selectattr('found', 'defined') | selectattr('found') }}
      # Only the host that holds the virtual IP shows it.
      full_anywhere: "{{ all_balancers | map(attribute='full') | flatten }}"
      api_fills_it: "{{ all_balancers | map(attribute='full_of_api') | flatten | length > 0 }}"
      # Empty, unless the masters' kubeconfig goes round HAProxy.
      balanced_server: "{{ all_balancers | map(attribute='server') | first | default('') }}"
    tasks:
      - name: Read HAProxy's limits and counters
        haproxy_balancer: &layout
          address: "{{ api_address }}"
          server_port: "{{ apiserver_port }}"
          raise_to: "{{ maxconn }}"
          backend: "{{ backend }}"
          config: "{{ haproxy_config }}"
          unit: "{{ haproxy_unit }}"
          socket: "{{ stats_socket }}"
          master_socket: "{{ master_socket }}"
        register: balancer

      - name: Report a full HAProxy
        finding: "HAProxy is full: {{ balancer.limits[item].usage }}"
        loop: "{{ balancer.full }}"

  - name: Look at the kubectl processes
    hosts: masters:workers
    vars: *shared
    tasks:
      - import_tasks: tasks/count-kubectl.yaml

      - name: Report the stuck processes
        finding:
          msg: "Stuck kubectl processes: {{ stuck.count }}"
          cause: "{{ stuck.leaks[:3] | map('regex_replace', '^', 'kubectl is leaked by ') }}"
        when: stuck.count > normal or (stuck.count > 0 and api_fills_it)
        register: reported

      # The HAProxy that is full may be one that this run cannot see. diagnose makes a request of its own.
      - when:
          - cluster.present | default(false) and not runbook_forced
          - not full_anywhere and not ansible_play_hosts | map('extract', hostvars, 'runbook_findings') | flatten
          - not (runbook_diagnosing and has_room)
        vars:
          has_room: "{{ all_balancers | selectattr('has_address') | rejectattr('doubt') | length > 0 }}"
          doubts: "{{ all_balancers | map(attribute='doubt') | select | unique }}"
          # A balancer outside the site that was full would keep every master waiting.
          answers_others: >-
            {{ not all_balancers and ansible_play_hosts | map('extract', hostvars) | map(attribute='request', default={})
               | selectattr('ok', 'defined') | selectattr('ok') | selectattr('server', 'eq', request.server) | length > 0 }}
        block:
          - name: Make a request, since nothing was found
            api_request: { kubeconfig: "{{ kubeconfig }}", server: "{{ balanced_server }}" }
            register: request

          - name: Check that the API answers
            assert:
              that: >-
                request.ok or (runbook_diagnosing and not balanced_server
                and (request.stopped_at not in ['port', 'tls'] or answers_others))
              fail_msg: >-
                The API does not answer: a request to {{ request.server }} stops at {{ request.stopped_at }}.
                {% if has_room -%}
                HAProxy has room, so look for the cause with: runbook diagnose {{ runbook_site_flags }}
                {%- elif doubts -%}
                HAProxy could not be read for sure: {{ doubts | join('; ') }}.
                {%- elif ansible_limit is defined -%}
                No host within --limit both holds that address and runs its HAProxy.
                {%- else -%}
                No host of this run both holds that address and runs its HAProxy: the address has no holder, or its
                HAProxy is stopped. If that runs on another host, put it in the group balancers.
                {%- endif %}
              quiet: true

plays:
  - name: Bypass HAProxy
    hosts: masters
    tasks:
      - when: bypass
        block:
          - import_tasks: tasks/bypass-kubeconfig.yaml
        rescue:
          - name: Go on without the bypass
            debug: { msg: The bypass does not work on these masters. The fix does not need it. }

  - name: Raise the limit
    hosts: *balancers
    serial: 1
    independent: true
    vars:
      <<: *shared
      limits: "{{ (balancer.limits | default({})).values() | list }}"
      # Under --force, with none full, it is the narrowest.
      chosen: "{{ limits | selectattr('name', 'in', full_anywhere) if full_anywhere else limits[:1] if runbook_forced else [] }}"
      raising: "{{ chosen | rejectattr('obstacle') }}"
    temporary:
      for: 24h
      check:
        - when: raising | length > 0
          block:
            - name: Count the connections
              haproxy_balancer: *layout
              register: now
            - name: Check that they fit under the old limit
              assert:
                that: now.limits[item.name].held < item.configured
                fail_msg: "{{ now.limits[item.name].held }} connections count against it, and the old limit is {{ item.configured }}"
              loop: "{{ raising }}"
              loop_control: &by_name { label: "{{ item.name }}" }
    tasks:
      - name: Say which limit stays
        debug:
          msg: >-
            {% if item.already %}The limit is already {{ item.limit }} for {{ item.name }}. For more, set -e maxconn.
            {%- else %}The limit of {{ item.limit }} for {{ item.name }} cannot be raised: {{ item.obstacle }}.{% endif %}
        loop: "{{ chosen | selectattr('obstacle') }}"
        loop_control: *by_name

      - when: raising | length > 0
        block:
          - name: Raise maxconn in HAProxy's configuration
            haproxy_setting:
              path: "{{ item.path }}"
              section: "{{ item.section }}"
              server: "{{ item.server | default(omit) }}"
              bind: "{{ item.bind | default(omit) }}"
              setting: maxconn
              value: "{{ item.target }}"
              raise_only: true
              unit: "{{ balancer.unit }}"
              pid: "{{ omit if balancer.unit else balancer.pid }}"
            loop: "{{ raising }}"
            loop_control: *by_name
            register: raised

          # The file may already hold an edit that HAProxy never loaded.
          - name: Reload HAProxy
            haproxy_reload:
              unit: "{{ balancer.unit }}"
              pid: "{{ balancer.pid }}"
              socket: "{{ balancer.socket }}"
              master: "{{ balancer.master }}"
              admin_socket: "{{ balancer.admin_socket }}"
              master_socket: "{{ balancer.master_socket }}"

          - name: Read the live limit back
            haproxy_balancer: *layout
            register: live
            retries: 2
            delay: 1

          - name: Check the live limit
            assert:
              that: live.limits[item.name].limit >= item.target
              fail_msg: HAProxy runs with a limit of {{ live.limits[item.name].limit }}, not {{ item.target }}
              quiet: true
            loop: "{{ raising }}"
            loop_control: *by_name

  - name: Kill the stuck processes
    hosts: masters:workers
    vars: *shared
    tasks:
      # If other traffic has filled HAProxy, a few watches are not the cause.
      - name: Decide whether they are the cause
        set_fact:
          leaking: "{{ runbook_forced or ansible_play_hosts | map('extract', hostvars, 'reported') | reject('skipped') | length > 0 }}"
        run_once: true

      - import_tasks: tasks/kill-kubectl.yaml
        when: leaking

  - name: See the connections go
    hosts: *balancers
    independent: true
    vars: *shared
    tasks:
      - block:
          # "held" counts the old worker's connections too, which HAProxy's own counters forget at a reload.
          - name: Wait for half of the connections to close
            haproxy_balancer: *layout
            register: now
            until: now.limits[item].held <= balancer.limits[item].relieved
            delay: 2
            retries: "{{ (settle / 2) | int }}"
            loop: "{{ balancer.full_of_api | default([]) }}"
        rescue:
          - name: Check that the kill freed HAProxy
            fail:
              msg: >-
                Most connections are still open, so something holds them that was not killed. Other kubectl commands
                go with -e kill_all=true, and spared ones with -e min_age=0 -e terminal_age=0. To see who holds them,
                on each node: ss -tnp state established

  - name: Verify
    hosts: masters:workers
    vars: *shared
    tasks:
      - block:
          # The leak goes on, so there may be a few new ones.
          - name: Count the kubectl processes again
            processes:
              program: kubectl
              arguments: "{{ kubectl_arguments }}"
              min_age: "{{ min_age }}"
              terminal_age: "{{ terminal_age }}"
            register: left
            until: left.count <= normal or left.count < stuck.count
            when: leaking
            retries: 2
            delay: 1

          - name: Make a request through the API's address
            api_request: { kubeconfig: "{{ kubeconfig }}", server: "{{ balanced_server }}", wait: 20 }
            register: request
            until: request.ok
            retries: 2
            delay: 2
            when: inventory_hostname in groups.masters

        always:
          - name: Name the source of the leak
            debug:
              msg: |-
                The processes will come back until this is fixed:
                {% for source in stuck.leaks[:3] %}
                {{ source }}
                {% endfor %}
                Until then: runbook schedule add kubectl-cleanup --every 15m {{ runbook_site_flags | regex_replace('(^| )-[kK](?= |$)', '') }}
            when: leaking and stuck.leaks | length > 0
