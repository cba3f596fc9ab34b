title: One API server times out behind the load balancer
description: >-
  One kube-apiserver passes the balancer's health check but does not answer, so a share of all requests time
  out. This finds it and takes it out of HAProxy. On request, it also saves and removes stale webhooks.
outcome: contains
symptoms:
  - "FailedCreatePodSandBox Multus: error getting pod: context deadline exceeded"
  - "timeout or abort while handling"
  - "post-timeout activity - time-elapsed"
  - "grpc: addrConn.createTransport failed to connect"
  - "fatal error: found pointer to free object"
  - "Error from server (Timeout): the server was unable to return a response in the time allotted"
  - "Unable to connect to the server: context deadline exceeded"
  - "context deadline exceeded (Client.Timeout exceeded while awaiting headers)"
  - "degraded_webhook.go x509: certificate signed by unknown authority"
notes: |
  No root cause is known, and restarting the API server does not help. The drained server stays broken, and the
  cluster runs on the others until `runbook rollback` puts it back.

  HAProxy is looked for on the group `balancers`, or on `masters` if there is no such group. Its servers on
  `apiserver_port` are read directly from one master. A server is bad if two reads fail. The good servers' reads
  go to etcd, so they also show that etcd has its quorum. On OpenShift, add `-u core -b` and a `kubeconfig` with
  admin rights whose server is the balancer.

  | HAProxy has | The server is | Its connections |
  |---|---|---|
  | An admin socket, or a master socket | Drained, until HAProxy is next reloaded | Are cut, so that its clients move. That cannot be undone |
  | Neither | Marked `disabled` in the file, with a reload | Stay in the old worker until they end |

  A webhook is stale if it answers with a certificate that its `caBundle` does not vouch for. Removing one ends
  the x509 errors, not the timeouts, and takes away a policy check, so each must be named:
  `-e remove_webhooks=multus.openshift.io`. Its owner may create it again.

  In the lab, HAProxy, etcd, kube-apiserver, kubectl and iptables are real. Dropping one API server's packets to
  etcd stands in for the unknown fault, kubectl for Multus, and a TLS listener for a webhook.

inputs:
  cut_connections: { type: bool, default: true, help: Move the bad server's clients by cutting their connections }
  remove_webhooks: { type: list, default: [], help: The stale webhook configurations to save and remove }
  webhook_copies: { type: string, default: /var/lib/removed-webhooks, help: The folder on a master for their copies }
  request_timeout: { type: duration, default: 5s, min: 1, help: How long a read may take }
  verify_reads: { type: int, default: 20, min: 1, help: How many reads through the balancer must succeed }
  apiserver_port: { type: int, default: 6443, min: 1, max: 65535, help: The port of the API servers }
  kubeconfig: { type: string, default: /etc/kubernetes/admin.conf, help: The admin kubeconfig on the masters }
  haproxy_config: { type: string, default: /etc/haproxy/haproxy.cfg, help: HAProxy's configuration file }
  stats_socket: { type: string, default: /var/lib/haproxy/stats, help: HAProxy's stats socket }
  master_socket: { type: string, default: /run/haproxy-master.sock, help: "HAProxy's master socket, if it has one" }

detect:
  - name: Look at the balancer
    hosts: &balancers "{{ 'balancers' if 'balancers' in groups else 'masters' }}"
    tasks:
      - name: Look for HAProxy
        stat: { path: "{{ haproxy_config }}", get_checksum: false }
        register: config
        failed_when: not config.stat.exists and 'balancers' in groups

      - when: config.stat.exists
        block:
          - name: Read HAProxy's servers
            haproxy_stats: { socket: "{{ stats_socket }}" }
            register: balancer

          - name: Pick out the API servers
            set_fact:
              apiservers: >-
                {{ balancer.servers | selectattr('addr', 'defined')
                   | selectattr('addr', 'search', ':' ~ apiserver_port ~ '$') }}

  - name: Look at the API servers
    hosts: masters
    vars:
      balanced: >-
        {{ groups.balancers | default(groups.masters) | map('extract', hostvars)
           | map(attribute='apiservers', default=[]) | flatten }}
    tasks:
      - name: Say that no HAProxy was seen
        debug: { msg: No HAProxy was seen in front of the API servers. }
        when: not balanced

      # A master that is down drops out here, so the reads are made from one that is up.
      - name: Reach the masters
        ping:
        when: balanced | length > 0

      - when: balanced | length > 0
        run_once: true
        block:
          - name: Read from each API server directly
            apiserver_probe:
              servers: "{{ balanced | map(attribute='addr') | unique }}"
              paths: [/readyz, /api/v1/nodes?limit=1]
              optional_paths: [/apis/build.openshift.io/v1/builds?limit=1]
              rounds: 2
              kubeconfig: "{{ kubeconfig }}"
              wait: "{{ request_timeout }}"
            register: probed

          - name: Check that some API server works
            assert:
              that: probed.good | length > 0
              fail_msg: No API server answers every read, so none can be singled out. Look at etcd and the network.
              quiet: true

          - name: Report a bad server that still gets clients
            finding: "The API server at {{ item }} gets clients, but fails its reads: {{ probed.faults[item] }}"
            loop: "{{ probed.bad | intersect(balanced | selectattr('up') | map(attribute='addr')) }}"

          - &try_webhooks
            name: Try each admission webhook
            webhooks:
              server: "{{ probed.good[0] }}"
              kubeconfig: "{{ kubeconfig }}"
              wait: "{{ request_timeout }}"
            register: admission

          - name: Report the stale webhooks
            finding: The webhook {{ item }} has a certificate that its caBundle does not vouch for
            loop: "{{ admission.stale | map(attribute='name') | unique }}"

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
          bad: "{{ apiservers | default([]) | selectattr('addr', 'in', verdict.bad) }}"
        block:
          - import_tasks: tasks/drain-apiserver.yaml

  - name: Verify
    hosts: masters
    tasks:
      - name: Read through the balancer, each time on a new connection
        apiserver_probe:
          rounds: "{{ verify_reads }}"
          kubeconfig: "{{ kubeconfig }}"
          wait: "{{ request_timeout }}"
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
