title: An HAProxy pod cannot resolve api-int, because its resolv.conf is stale
description: >-
  A pod that was made before its node learnt of the cluster's name server keeps the old resolv.conf, and crash-loops.
  This playbook renews the pod's copy, one master at a time, and makes a request through that HAProxy.
outcome: cures
alerts: [KubePodCrashLooping]
symptoms:
  - "haproxy-master-0 1/2 CrashLoopBackOff"
  - "dial tcp: lookup api-int: no such host"
  - "Container haproxy-monitor failed liveness probe, will be restarted"
notes: |
  The playbook is for OpenShift 4 on premises: bare metal, vSphere, OpenStack, oVirt or Nutanix. Add `-u core` to both
  commands. The playbook uses sudo by itself.

  ## What it does

  A pod is stale if its resolv.conf cannot resolve the API's name and the node's file can. Files that merely differ are
  left alone. The pod's namespace is read from `/etc/kubernetes/manifests/haproxy.yaml`, and a master without that file
  is skipped.

  1. It renews each stale pod, one master at a time. In OpenShift 4.5.15 to 4.7, the pod's monitor copies the node's
     file when it starts. If that monitor is running, the playbook only stops it, and kubelet starts it again. Otherwise
     it removes the pod, and kubelet makes a new one.
  2. It checks that the containers stay up for `hold`, and makes a request through that HAProxy.

  ## What cannot be undone

  A restart cannot be undone, and removing a pod cuts the connections through its HAProxy. No file of the node is
  changed.

  ## When it stops

  - The node cannot resolve the name either. Repair the node's name server or its resolv.conf first.
  - The pod fails with the same settings as the node. The name server then answers only at times.
  - The master's kubelet is not running, or fewer than `others` of the other masters have a ready API server.
  - A master could not be checked. To go on without one that is down, add `--limit '!NAME' -e others=1`.
  - A master does not recover. The remaining masters are left alone.

  ## Limits

  Before OpenShift 4.5.15, the fault can come back whenever a node boots. Upgrade to end it. The playbook has not been
  tried on a real OpenShift cluster.

inputs:
  namespace: { type: string, default: "", help: "The HAProxy pods' namespace, if not the manifest's" }
  others: { type: int, default: 2, min: 0, help: How many other masters must serve the API }
  hold: { type: duration, default: 30s, min: 1, help: How long the containers must then run without a restart }
  settle: { type: duration, default: 6m, help: How long kubelet may take to start them }

detect:
  - name: Try each HAProxy pod's resolver
    hosts: masters
    become: true
    vars: &shared
      manifest_path: /etc/kubernetes/manifests/haproxy.yaml
      api_name: "{{ kubelet_server.host }}"
      manifest_text: "{{ pod_spec.content | b64decode }}"
      pod_namespace: "{{ namespace or (manifest_text | from_yaml).metadata.namespace }}"
    tasks:
      - name: Look for the pod's manifest
        stat: { path: "{{ manifest_path }}", get_checksum: false }
        register: manifest

      - name: Say that there is none
        not_installed: "This master has no HAProxy pod: there is no {{ manifest_path }}"
        when: not manifest.stat.exists

      - when: manifest.stat.exists
        block:
          - name: Read the API's name from the monitor's kubeconfig
            kubeconfig_server: { path: /var/lib/kubelet/kubeconfig }
            register: kubelet_server

          - import_tasks: tasks/try-pod-resolver.yaml

          - name: Report the stale pod
            finding: >-
              Pod {{ pod.name }} cannot resolve {{ api_name }}: it asks {{ in_pod.nameservers | join(', ') or 'no server' }},
              and its node asks {{ on_node.nameservers | join(', ') }}
            when: not in_pod.resolved

          - name: Say that the pod is sound
            debug: { msg: "The HAProxy pod in {{ pod_namespace }} resolves {{ api_name }}" }
            when: in_pod.resolved

plays:
  - name: Renew the stale pods
    hosts: masters
    become: true
    serial: 1
    any_errors_fatal: true
    vars: *shared
    tasks:
      - name: Pass over a master with no stale pod
        meta: end_host
        when: not manifest.stat.exists or (in_pod.resolved and not runbook_forced)

      # IDs change at every restart, and the pod may have healed while other masters had their turn.
      - import_tasks: tasks/try-pod-resolver.yaml

      - when: not in_pod.resolved or runbook_forced
        vars:
          serving: []
          not_serving: []
          monitor: "{{ pod.containers['haproxy-monitor'] }}"
          restart_is_enough: "{{ monitor.running and '/host/etc/resolv.conf' in manifest_text }}"
        block:
          - name: Ask the other masters' API servers
            include_tasks: tasks/ask-other-master.yaml
            loop: "{{ groups.masters | difference([inventory_hostname]) }}"

          - name: Check that they serve the API
            assert:
              that: serving | length >= others
              fail_msg: >-
                Other masters that serve the API: {{ serving | length }}, of the {{ others }} needed.
                {{ not_serving | join(' ') }}
                Repair them first, or accept the risk with -e others={{ serving | length }}.
              quiet: true

          - import_tasks: tasks/require-kubelet.yaml

          - name: Stop the monitor, which copies the node's resolv.conf when it starts
            command: crictl stop {{ monitor.id }}
            irreversible: true
            repeatable: true
            when: restart_is_enough

          # A restarted container would get the same copy. Kubelet may collect the stopped pod before we do.
          - name: Remove the pod, so that kubelet makes one with a fresh resolv.conf
            shell: crictl stopp {{ pod.id | quote }} && crictl rmp {{ pod.id | quote }}
            register: removal
            failed_when: removal.rc != 0 and 'NotFound' not in removal.stderr
            irreversible: true
            repeatable: true
            when: not restart_is_enough

      - name: Wait until both containers stay up
        cri_pod: { namespace: "{{ pod_namespace }}", name: haproxy-*, containers: [haproxy, haproxy-monitor] }
        register: renewed
        until: renewed.up_for >= hold
        delay: 1
        retries: "{{ settle + hold }}"

      - name: Look the name up inside the pod
        probe: crictl exec {{ renewed.containers['haproxy-monitor'].id | quote }} getent hosts {{ api_name | quote }}

      - name: Read HAProxy's port
        probe: sed -n '/^frontend/,$ s/^ *bind [^ ]*:\([0-9]*\).*/\1/p' /etc/haproxy/haproxy.cfg
        register: ports

      - name: Check that it has one
        assert:
          that: ports.stdout != ''
          fail_msg: /etc/haproxy/haproxy.cfg has no frontend, so the monitor has found no API server yet.
          quiet: true

      - name: Make a request through this HAProxy
        uri:
          url: https://localhost:{{ ports.stdout_lines[0] }}/readyz
          validate_certs: false
          use_proxy: false
        retries: 10
        delay: 2
