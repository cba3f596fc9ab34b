title: Stuck kubectl processes have used up HAProxy's connections
description: >-
  A health check leaks "kubectl rollout status" processes, and each holds a connection until HAProxy has
  none left for the Kubernetes API. This raises the limit for a day, kills them, and checks that the API answers.
outcome: contains
symptoms:
  - "Unable to connect to the server: net/http: TLS handshake timeout"
  - "curl: (35) OpenSSL SSL_connect: SSL_ERROR_SYSCALL in connection to 10.252.1.2:6442"
  - 'error sending request: Post "https://10.252.1.2:6442/apis/": EOF'
  - "Error from server (BadRequest): the server rejected our request for an unknown reason"
notes: |
  The leak goes on until its source is fixed. The run ends by naming what started the processes; on CSM that
  is usually a goss test that waits for the weave-net DaemonSet. Until then, schedule `kubectl-cleanup`.

  | Found | Done |
  |---|---|
  | HAProxy is full on any master | The limit is raised on every master, and the processes are killed |
  | More than `normal` processes on a node | The processes are killed, and HAProxy is left as it is |
  | Neither | Nothing |

  HAProxy also carries etcd's clients, so it is reloaded, one master at a time, and never restarted.
  A limit that is already higher stays. After 24 hours `runbook expire` puts the old limit back, if the
  connections fit under it.

  A node that is unreachable, or a master whose HAProxy does not answer, is reported and left out, and the
  others are fixed. If a reload fails, that master's file is restored and the run stops before the next master;
  `runbook apply kubectl-cleanup -e min_age=0` then frees the connections without touching HAProxy.

  The kill cannot be undone. Its list shows each process's age, user and terminal; if a colleague is watching
  a real rollout, spare it with `-e min_age=10m`.

inputs:
  maxconn: { type: int, default: 2500, min: 1, max: 1000000, help: The raised limit of connections to each API server }
  bypass: { type: bool, default: false, help: First write a kubeconfig that goes round HAProxy }
  kill_all: { type: bool, default: false, help: 'Kill every kubectl, not only "kubectl rollout status"' }
  min_age: { type: duration, default: 0, help: Spare processes younger than this }
  max_kills: { type: int, default: 5000, min: 1, help: "With more than this on a host, kill none there and fail" }
  normal: { type: int, default: 5, min: 0, help: How many such processes a healthy node may have }
  settle: { type: duration, default: 2m, help: How long the connections may take to fall }
  backend: { type: string, default: k8s-api, help: HAProxy's backend for the API servers }
  kubeconfig: { type: string, default: /etc/kubernetes/admin.conf, help: The admin kubeconfig on the masters }
  bypass_kubeconfig: { type: string, default: /root/admin-direct.conf, help: Where the bypass kubeconfig goes }

detect:
  - name: Look at HAProxy and the kubectl processes
    hosts: masters:workers
    vars: &shared
      kubectl_arguments: "{{ [] if kill_all else ['rollout', 'status'] }}"
      # Only the master that holds the virtual IP shows it.
      saturated: >-
        {{ groups.masters | map('extract', hostvars) | map(attribute='balancer.full', default=false)
           | select | list | length > 0 }}
    tasks:
      - name: Look for HAProxy
        stat: { path: /etc/haproxy/haproxy.cfg, get_checksum: false }
        register: config
        when: inventory_hostname in groups.masters

      - name: Read HAProxy's counters
        haproxy_stats: { backend: "{{ backend }}" }
        register: balancer
        when: config.stat.exists | default(false)

      - name: Report a full HAProxy
        finding: >-
          HAProxy is full: {{ balancer.sessions }} connections to {{ backend }}, at a limit of
          {{ balancer.limit }} a server, and {{ balancer.queued }} waiting
        when: balancer.full | default(false)

      - import_tasks: tasks/count-kubectl.yaml

      - name: Report the stuck processes
        finding: "Stuck kubectl processes: {{ stuck.count }}"
        when: stuck.count > normal or (stuck.count > 0 and saturated)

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
    hosts: masters
    serial: 1
    vars: *shared
    temporary:
      for: 24h
      check:
        - name: Count the connections
          haproxy_stats: { backend: "{{ backend }}" }
          register: now
        - name: Check that they fit under the old limit
          assert:
            that: now.busiest < old_limit
            fail_msg: "A server has {{ now.busiest }} connections, and the old limit is {{ old_limit }}"
          vars:
            old_limit: "{{ raised.lowest | default(balancer.limit, true) }}"
    tasks:
      - when: saturated or runbook_forced
        block:
          - name: Raise maxconn in haproxy.cfg
            haproxy_setting:
              section: backend {{ backend }}
              server: "*"
              setting: maxconn
              value: "{{ maxconn }}"
              raise_only: true
            register: raised

          - name: Say that the limit is already raised
            debug:
              msg: The limit is already {{ balancer.limit or 'lifted' }}. For more, set -e maxconn.
            when: (balancer.limit or maxconn) >= maxconn

          # The file may also hold an earlier edit that HAProxy never loaded.
          - when: raised is changed or (raised is not skipped and (balancer.limit or maxconn) < maxconn)
            block:
              - name: Reload HAProxy
                haproxy_reload:

              - name: Read the live limit back
                haproxy_stats: { backend: "{{ backend }}" }
                register: live
                retries: 2
                delay: 1

              - name: Check the live limit
                assert:
                  that: (live.limit or maxconn) >= maxconn
                  fail_msg: HAProxy runs with a limit of {{ live.limit }}, not {{ maxconn }}
                  quiet: true

  - name: Kill the stuck processes
    hosts: masters:workers
    vars: *shared
    tasks:
      - import_tasks: tasks/kill-kubectl.yaml

  - name: Verify
    hosts: masters:workers
    vars: *shared
    tasks:
      - block:
          # "held" counts the old worker's connections too, which "scur" forgets at a reload.
          - name: Wait for the connections to fall to half the old limit
            haproxy_stats: { backend: "{{ backend }}" }
            register: now
            until: now.busiest <= (balancer.limit or maxconn) / 2
            delay: 2
            retries: "{{ (settle / 2) | int }}"
            when: balancer is not skipped

          # The leak goes on, so there may be a few new ones.
          - name: Count the kubectl processes again
            processes: { program: kubectl, arguments: "{{ kubectl_arguments }}", min_age: "{{ min_age }}" }
            register: left
            until: left.count <= normal or left.count < stuck.count
            retries: 2
            delay: 1

          - name: Make a request through the virtual IP
            probe: kubectl --kubeconfig {{ kubeconfig | quote }} --request-timeout 20s get --raw '/api/v1/nodes?limit=1'
            retries: 2
            delay: 2
            when: inventory_hostname in groups.masters

        always:
          - name: Name the source of the leak
            debug:
              msg: |-
                The processes will come back until this is fixed:
                {{ stuck.sources[:3] | join('\n') }}
                Until then: runbook schedule add kubectl-cleanup --every 15m
            when: stuck.count > 0
