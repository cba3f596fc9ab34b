title: One API server times out behind the load balancer
description: >-
  One kube-apiserver passes the balancer's health check but does not answer, so a share of all requests time out. This
  playbook finds it and takes it out of HAProxy. On request, it also saves and removes stale webhooks.
outcome: contains
caused_by: { certs-expired: any_host }
alerts: [KubeAPIErrorBudgetBurn, KubeAPIInstanceUnreachable, KubeAPITerminatedRequests]
symptoms:
  - "FailedCreatePodSandBox Multus: error getting pod: context deadline exceeded"
  - "timeout or abort while handling"
  - "post-timeout activity - time-elapsed"
  - "apiserver was unable to write a JSON response: http: Handler timeout"
  - "grpc: addrConn.createTransport failed to connect to 10.0.0.3:2379"
  - "fatal error: found pointer to free object"
  - "Error from server (Timeout): the server was unable to return a response in the time allotted"
  - "Unable to connect to the server: context deadline exceeded"
  - "https://10.0.0.2:6443: context deadline exceeded (Client.Timeout exceeded while awaiting headers)"
  - "degraded_webhook.go x509: certificate signed by unknown authority"
notes: |
  On OpenShift, add `-u core -b` to both commands.

  ## What it does

  1. The playbook finds HAProxy on the group `balancers`, or on `masters` if there is no such group. It learns HAProxy's
     files and sockets from the running process.
  2. From one master, the playbook reads directly from each API server that HAProxy has in service. A server is bad if
     two reads fail. A server that HAProxy has found dead, such as a left-over `bootstrap`, does not count. The reads
     reach etcd, so they also show that etcd has its quorum.
  3. It takes the bad server out of each HAProxy in turn. If HAProxy has an admin or master socket, the server is
     drained until the next reload, and its connections are cut so that its clients move. Otherwise the server is marked
     `disabled` in the file and HAProxy is reloaded, and open connections stay until they end.
  4. It checks that reads through the balancer succeed.
  5. It saves and removes the stale webhooks that you name, as in `-e remove_webhooks=multus.openshift.io`.

  A webhook is stale if its `caBundle` does not vouch for the certificate that it answers with. Removing one ends the
  x509 errors but not the timeouts, and it takes away a policy check. The webhook's owner may create it again. If a
  webhook does not answer, a bad server is still taken out, but the run exits 1 unless `ignore_webhooks` names it.

  ## What cannot be undone

  Connections that were cut stay cut. Add `-e cut_connections=false` to leave them open. `runbook rollback` puts the
  server and the webhooks back, and keeps the saved copies of the webhooks.

  ## When it stops

  If no server is bad but a read through the API's address fails, the run fails and changes nothing.

  ## Limits

  No root cause is known, and restarting the API server does not help. The drained server stays broken while the cluster
  runs on the others. Connections in HAProxy's old workers can be cut only through a master socket. The playbook has
  been tried only on an imitation of the fault.

inputs:
  cut_connections: { type: bool, default: true, help: Move the bad server's clients by cutting their connections }
  remove_webhooks: { type: list, default: [], help: The stale webhook configurations to save and remove }
  ignore_webhooks: { type: list, default: [], help: The webhook configurations that need not answer a master }
  webhook_copies: { type: string, default: /var/lib/removed-webhooks, help: The folder on a master for their copies }
  request_timeout: { type: duration, default: 5s, min: 1, help: How long a read may take }
  verify_reads: { type: int, default: 20, min: 1, help: How many reads through the balancer must succeed }
  apiserver_port: { type: int, default: 6443, min: 1, max: 65535, help: The port of the API servers }
  kubeconfig: { type: string, default: "", help: "The admin kubeconfig on the masters, if it is not in a usual place" }
  backend: { type: string, default: "", help: "HAProxy's backend for the API servers, in place of the one that is learnt" }
  haproxy_config: { type: list, default: [], help: "HAProxy's configuration files and folders, in place of those that are learnt" }
  haproxy_unit: { type: string, default: "", help: "HAProxy's systemd unit, in place of the one that is learnt" }
  stats_socket: { type: string, default: "", help: "HAProxy's stats socket, in place of the one that is learnt" }
  master_socket: { type: string, default: "", help: "HAProxy's master socket, in place of the one that is learnt" }

detect:
  - name: Find the API
    hosts: masters
    tasks:
      - import_tasks: tasks/read-api-address.yaml

  - name: Look at the balancer
    hosts: &balancers "{{ 'balancers' if groups.balancers | default([]) else 'masters' }}"
    tasks:
      - name: Read HAProxy's servers
        haproxy_balancer: &layout
          address: >-
            {{ groups.masters | map('extract', hostvars) | map(attribute='cluster.server', default='')
               | select | first | default('') }}
          server_port: "{{ apiserver_port }}"
          backend: "{{ backend }}"
          config: "{{ haproxy_config }}"
          unit: "{{ haproxy_unit }}"
          socket: "{{ stats_socket }}"
          master_socket: "{{ master_socket }}"
        register: balancer

  - name: Look at the API servers
    hosts: masters
    vars:
      balanced: >-
        {{ groups.balancers | default(groups.masters, true) | map('extract', hostvars)
           | map(attribute='balancer.servers', default=[]) | flatten | selectattr('addr') }}
    tasks:
      - when: balanced | length > 0
        run_once: true
        block:
          - name: Read from each API server directly
            apiserver_probe:
              servers: "{{ (balanced | selectattr('up') or balanced) | map(attribute='addr') | unique }}"
              paths: [/readyz, /api/v1/nodes?limit=1]
              optional_paths: [/apis/build.openshift.io/v1/builds?limit=1]
              rounds: 2
              kubeconfig: "{{ cluster.kubeconfig }}"
              wait: "{{ request_timeout }}"
            register: probed

          - name: Check that some API server works
            assert:
              that: probed.good | length > 0
              fail_msg: No API server answers every read, so none can be singled out. Look at etcd and the network.
              quiet: true

          - name: Report a bad server that is still in service
            finding: "The API server at {{ item }} is in service, but fails its reads: {{ probed.faults[item] }}"
            loop: "{{ probed.bad | intersect(balanced | selectattr('up') | map(attribute='addr')) }}"

          - &try_webhooks
            name: Try each admission webhook
            webhooks:
              server: "{{ probed.good[0] }}"
              kubeconfig: "{{ cluster.kubeconfig }}"
              wait: "{{ request_timeout }}"
            register: admission

          - name: Report the stale webhooks
            finding: The webhook {{ item }} has a certificate that its caBundle does not vouch for
            loop: "{{ admission.stale | map(attribute='name') | unique }}"

          - name: Name the webhooks that could not be judged
            not_checked: The webhook {{ item }} did not answer, so its certificate was not checked. To leave it out, name it in ignore_webhooks.
            loop: "{{ admission.configurations | selectattr('state', 'search', 'unreachable') | map(attribute='name') | difference(ignore_webhooks) }}"

      # The bad server may stand behind a balancer that this run cannot see. diagnose makes a request of its own.
      - when:
          - cluster.present and not runbook_forced and not (balanced and runbook_diagnosing)
          - not ansible_play_hosts | map('extract', hostvars, 'runbook_findings') | flatten
        run_once: true
        block:
          - name: Read through the API's address, since nothing was found
            apiserver_probe: { rounds: 6, kubeconfig: "{{ cluster.kubeconfig }}", wait: "{{ request_timeout }}" }

          - &through_balancer
            name: Make a request through the balancer, which the kubeconfig goes round
            api_request: { kubeconfig: "{{ cluster.kubeconfig }}", server: "{{ item }}", wait: "{{ request_timeout }}" }
            register: request
            failed_when: not request.ok
            loop: >-
              {{ groups.balancers | default(groups.masters, true) | map('extract', hostvars)
                 | map(attribute='balancer.server', default='') | select | unique }}
        rescue:
          - name: Check that the API answers
            fail:
              msg: >-
                {% if balanced -%}
                Reads through the API's address fail, but no single server is bad. Try: runbook diagnose {{ runbook_site_flags }}
                {%- else -%}
                No host of this run has an HAProxy in front of the API servers. If another has, put it in the group balancers.
                {%- endif %}

plays:
  - name: Take the bad server out
    hosts: *balancers
    serial: 1
    on_failure: rollback_all
    tasks:
      - when: bad | selectattr('up') | length > 0
        vars:
          verdict: >-
            {{ groups.masters | map('extract', hostvars) | map(attribute='probed', default={})
               | selectattr('bad', 'defined') | first | default({'good': [], 'bad': []}) }}
          bad: "{{ balancer.servers | selectattr('addr', 'in', verdict.bad) }}"
        block:
          - import_tasks: tasks/drain-apiserver.yaml

          - name: Check that it gets no new clients
            haproxy_balancer: *layout
            register: now
            until: now.found and not now.servers | selectattr('addr', 'in', verdict.bad) | selectattr('up')
            retries: 2
            delay: 1

  - name: Verify
    hosts: masters
    tasks:
      - name: Read through the balancer, each time on a new connection
        apiserver_probe:
          rounds: "{{ verify_reads }}"
          kubeconfig: "{{ cluster.kubeconfig }}"
          wait: "{{ request_timeout }}"
        run_once: true

      - <<: *through_balancer
        run_once: true

  - name: Remove stale webhooks
    hosts: masters
    tasks:
      - when: probed.good is defined and (admission.stale or remove_webhooks)
        run_once: true
        block:
          - <<: *try_webhooks
            name: Try the webhooks again
            register: current

          - import_tasks: tasks/remove-webhooks.yaml

          - name: Name the stale webhooks that stay
            debug:
              msg: "Stale webhooks stay. To save and remove them: -e remove_webhooks={{ staying | join(',') }}"
            when: staying | length > 0
            vars:
              staying: "{{ current.stale | map(attribute='name') | difference(remove_webhooks) }}"
