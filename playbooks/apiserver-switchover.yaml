title: Clients lose the API while an API server restarts on GCP
description: >-
  Each OpenShift master on GCP sends its own clients' traffic for the virtual IP to its own API server, even
  while that is down. This mends the routes, then restarts the API servers in turn with those clients led away.
outcome: contains
symptoms:
  - "dial tcp 10.0.0.2:6443: i/o timeout"
  - "dial tcp 10.0.0.2:6443: connect: connection refused"
  - "net/http: request canceled while waiting for connection"
  - "https://api-int"
  - "unexpected EOF"
  - "write: broken pipe"
notes: |
  The cure is OpenShift 4.5, or a 4.4.z with the fix for Red Hat bug 1802534. Its routes service stops leading a
  master's own clients to the local API server while a downfile, `VIP.down`, exists. With the older service this
  playbook refuses to go on. Any outage of the API gives the same errors, so the routes decide. Run it with
  `-u core -b`.

  | To | Add |
  |---|---|
  | Mend the routes and restart nothing | `--skip-tags restart` |
  | Restart the API servers of a healthy site | `--force` |

  A master whose API server is not ready goes first. One that is already shutting down is only waited for, since
  a second SIGTERM ends it at once. If an API server does not come back, the run stops and the downfile stays, so
  that its clients keep using the other masters; `runbook rollback` removes it.

  A restart cannot be undone, and a long request such as a watch still ends when the old process exits. A rollback
  leaves the routes service running, since stopping it drops every rule. A downfile does not steer clients on other
  hosts: the balancer's health check does.

  In the lab, etcd, kube-apiserver, kubectl, systemd, iptables and conntrack are real. GCP's balancer, the routes
  service, its watcher and crictl are stand-ins, and systemd restarts the API server in the kubelet's place.

inputs:
  grace: { type: duration, default: 135s, min: 1, help: How long an API server may take to shut down }
  start_timeout: { type: duration, default: 5m, help: How long an API server may take to be ready again }
  route_timeout: { type: duration, default: 45s, help: How long the routes service may take to change a rule }
  readmit: { type: duration, default: 30s, help: How long the balancer takes to use a ready server again }
  request_timeout: { type: duration, default: 5s, min: 1, help: How long a read may take }
  verify_reads: { type: int, default: 20, min: 1, help: How many reads through the balancer must succeed }
  kubeconfig: { type: string, default: /var/lib/kubelet/kubeconfig, help: A kubeconfig on the masters for the virtual IP }

detect:
  - name: Look at the routes
    hosts: masters
    tasks:
      - name: Read the routes of the virtual IP
        gcp_routes: { kubeconfig: "{{ kubeconfig }}", wait: "{{ request_timeout }}" }
        register: routes

      - name: Say that there are none
        debug: { msg: There is no GCP routes service. }
        when: not routes.installed

      - name: Report a routes service that is too old
        finding: "{{ routes.unit }} has no folder for downfiles, so every restart breaks this master's clients"
        when: routes.installed and not routes.downfile

      - when: routes.installed and routes.downfile is not none
        block:
          - name: Report a stopped routes service
            finding: "{{ routes.unit }} is not running"
            when: not routes.active

          - name: Report a missing rule
            finding: No rule in gcp-vips accepts the balancer's traffic for {{ routes.vip }}
            when: not routes.outside

          - name: Report clients that are led to a dead server
            finding: The API server is not ready, yet this master's clients of {{ routes.vip }} are still sent to it
            when: routes.local and not routes.ready

          - name: Report a forgotten downfile
            finding: The API server is ready, yet {{ routes.downfile }} keeps this master's clients from it
            when: routes.down and routes.ready

plays:
  - name: Mend the routes
    hosts: masters
    any_errors_fatal: true
    tasks:
      - name: Check that the routes service knows downfiles
        assert:
          that: routes.installed and routes.downfile is not none
          fail_msg: >-
            {{ 'The routes service knows no downfiles. Upgrade to OpenShift 4.5 or a fixed 4.4.z.'
               if routes.installed else 'This is no OpenShift master on GCP.' }}
          quiet: true

      # Not the service module, whose undo would stop the unit and so drop every rule.
      - name: Start the routes service
        command: systemctl start {{ routes.unit }}
        irreversible: true
        repeatable: true
        when: not routes.active

      - name: Remove a forgotten downfile
        file: { path: "{{ routes.downfile }}", state: absent }
        when: routes.down and routes.ready

      - name: Lead clients away from an API server that is not ready
        copy: { dest: "{{ routes.downfile }}", content: "", force: false }
        when: not routes.ready

      - name: Wait for the rules to follow
        gcp_routes: { vip: "{{ routes.vip }}", wait: "{{ request_timeout }}" }
        register: now
        until: now.outside and now.local != now.down
        delay: 1
        retries: "{{ route_timeout }}"

  - name: Restart the API servers in turn
    hosts: "{{ unready + groups.masters }}"
    serial: 1
    on_failure: keep
    tags: restart
    vars:
      unready: >-
        {{ groups.masters | map('extract', hostvars) | selectattr('routes.ready', 'defined')
           | rejectattr('routes.ready') | map(attribute='inventory_hostname') }}
    tasks:
      - import_tasks: tasks/switch-apiserver.yaml

  - name: Verify
    hosts: masters
    tasks:
      - name: Check that the routes fit the API server's state
        gcp_routes: { vip: "{{ routes.vip }}", wait: "{{ request_timeout }}" }
        register: now
        until: now.active and now.outside and now.local == now.ready and now.down != now.ready
        delay: 1
        retries: "{{ route_timeout }}"

      - name: Read through the virtual IP from every master
        apiserver_probe:
          paths: [/api/v1/namespaces/default/services?limit=1]
          rounds: "{{ verify_reads }}"
          kubeconfig: "{{ kubeconfig }}"
          wait: "{{ request_timeout }}"
