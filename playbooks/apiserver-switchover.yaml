title: Clients lose the API while an API server restarts on GCP
description: >-
  Each OpenShift master on GCP sends its own clients' traffic for the virtual IP to its own API server, even while that
  is down. This playbook mends the routes, then restarts a hung API server with those clients led away.
outcome: contains
symptoms:
  - "dial tcp 10.0.0.2:6443: i/o timeout"
  - "dial tcp 10.0.0.2:6443: connect: connection refused"
  - 'Get "https://api-int:6443": net/http: request canceled while waiting for connection'
  - "https://api-int:6443: unexpected EOF"
  - "Unable to connect to the server: unexpected EOF"
  - "write tcp 10.0.0.2:6443: write: broken pipe"
notes: |
  On OpenShift, add `-u core -b` to both commands. Any outage of the API gives the errors above, so the playbook judges
  by the masters' routes.

  ## What it does

  1. The playbook repairs the routes for the virtual IP on each master. It starts a stopped routes service, removes a
     forgotten downfile, and leads clients away from an API server that is not ready. The downfile, `VIP.down`, tells
     the routes service to send this master's own clients to the other masters. Add `--skip-tags restart` to do only
     this step.
  2. It restarts each API server that gives no answer within `request_timeout`, one at a time and with its downfile in
     place. The server gets its pod's whole grace period to shut down: 135 seconds, or 160 in OpenShift 4.22.
  3. It checks that reads through the balancer succeed.

  A server that answers is restarted only with `--force`, which restarts every server in turn, those that are not ready
  first. If a server is shutting down or is not listening, the playbook only waits for it. Such a server may be
  finishing its requests, and a second SIGTERM would end it at once.

  ## What cannot be undone

  A restart cannot be undone, and a long request such as a watch ends when the old process exits. A rollback leaves the
  routes service running, because stopping it would drop every rule.

  ## When it stops

  - The routes service is too old to know downfiles. Upgrade to OpenShift 4.5, or to a 4.4.z with the fix for Red Hat
    bug 1802534. That upgrade is also the cure.
  - The master's kubelet is not running, or another master is not ready. A restart would not be safe.
  - An API server does not come back. Its downfile stays, so that its clients keep using the other masters.
    `runbook rollback` removes the file.

  ## Limits

  A downfile does not steer clients on other hosts, which depend on the balancer's health check. The playbook reads the
  rules from the nft table `gcp-vips` (OpenShift 4.18 and later), or else from iptables. It has not been tried on GCP or
  with OpenShift's real routes service.

inputs:
  grace: { type: duration, default: 135s, min: 1, help: "How long an API server may take to shut down, if its pod allows less" }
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
        gcp_routes: &routes { kubeconfig: "{{ kubeconfig }}", wait: "{{ request_timeout }}" }
        register: routes

      - name: Say that there are none
        not_installed: There is no GCP routes service.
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
    vars: &unready
      unready: >-
        {{ groups.masters | map('extract', hostvars) | selectattr('routes.ready', 'defined')
           | rejectattr('routes.ready') | map(attribute='inventory_hostname') }}
    tasks:
      - name: Read the routes again, since the state may have changed
        gcp_routes: *routes
        register: routes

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

      # If no API server is ready, there is nowhere to lead them.
      - name: Lead clients away from an API server that is not ready
        copy: { dest: "{{ routes.downfile }}", content: "", force: false }
        when: not routes.ready and unready | length < groups.masters | length

      - name: Wait for the rules to follow
        gcp_routes: { vip: "{{ routes.vip }}", wait: "{{ request_timeout }}" }
        register: now
        until: now.outside and now.local != now.down
        delay: 1
        retries: "{{ route_timeout }}"

  - name: Bring the API servers back in turn
    hosts: "{{ unready + groups.masters }}"
    serial: 1
    on_failure: keep
    tags: restart
    vars: *unready
    tasks:
      - name: Pass over a master whose API server is ready
        meta: end_host
        when: routes.ready and not runbook_forced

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
