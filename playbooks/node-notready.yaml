title: A node is NotReady because its kubelet or containerd has stopped working
description: >-
  A node's kubelet or containerd is dead or hangs, so its pods do not start or end. This playbook restarts kubelet and,
  if that is not enough, containerd, on one node at a time.
outcome: cures
alerts: [KubeNodeNotReady, KubeNodeUnreachable, KubeletInstanceUnreachable, KubeletPlegDurationHigh]
symptoms:
  - "Kubelet stopped posting node status"
  - "NodeStatusUnknown"
  - "KubeletNotReady container runtime is down"
  - "PLEG is not healthy: pleg was last seen active"
  - "NodeNotReady Node is not ready"
  - "NotReady"
caused_by: { root-disk-full: same_host, certs-expired: any_host, vip-lost: any_host }
notes: |
  The playbook reads the nodes through the first master that answers. It matches a host to a node by address and machine
  ID, so the inventory may name the host in any way.

  ## What it does

  The playbook repairs one node at a time. Running containers outlive both restarts.

  1. It restarts kubelet.
  2. If the node is still not Ready, the playbook restarts containerd, and then kubelet again. It does so only if
     containerd is the node's runtime, is not masked, and either has stopped or has `KillMode=process`. Otherwise the
     containers would end.
  3. It checks that the node stays Ready for `steady`, renews its Lease, and answers through the API server. A node that
     is Ready but fails the rest fails the run, and its containerd is not restarted.

  On CSM, look at `sonar-jobs-watcher` after a restart of containerd.

  ## What cannot be undone

  A restart cannot be undone. A rollback stops nothing.

  ## When it stops

  The playbook restarts nothing in these cases:

  - The node is Ready, even with `--force`.
  - The node is cordoned, or has a taint that a person gave it, so somebody is working on it. List the taints that your
    nodes always have in `usual_taints`.
  - Several nodes are down, and they are more than `max_down` percent of all. They most likely share a cause.
  - No master can list the nodes. Repair the API first.
  - No host that answers is provably that node. It may be off or cut off: see [`pods-terminating`](pods-terminating.md).
  - One of kubelet's disks is out of space or inodes. Run [`root-disk-full`](root-disk-full.md) first.
  - kubelet's client certificate has expired. Run [`certs-expired`](certs-expired.md) first.
  - kubelet's API address takes no connection. Run [`vip-lost`](vip-lost.md) first.
  - kubelet is masked, or is not a systemd unit, as in k3s.

  If a node stays down, the run shows the end of kubelet's log and stops before the next node. The last resort is
  [`rolling-reboot`](rolling-reboot.md) with `--limit`.

  ## Limits

  The playbook does nothing for pods that fail to start on a Ready node.

inputs:
  max_down: { type: int, default: 50, min: 0, max: 100, help: Refuse if more than this percentage of the nodes is down }
  usual_taints: { type: list, default: [], help: The keys of taints that do not mean that somebody is working on a node }
  settle: { type: duration, default: 90s, min: 1, help: How long a node may take to be Ready after a restart }
  steady: { type: duration, default: 30s, help: How long it must then stay Ready }
  request_timeout: { type: duration, default: 5s, min: 1, help: How long a read may take }
  kubeconfig: { type: string, default: "", help: "The kubeconfig on the masters. By default, it is looked for" }

detect:
  - name: Look at the nodes
    hosts: masters:workers
    environment: &kubeconfig { K8S_AUTH_KUBECONFIG: "{{ kubeconfig }}" }
    vars:
      down: &down "{{ cluster.nodes | rejectattr('ready') | rejectattr('set_aside') | list }}"
      # Under --limit, a node that is none of its hosts is somebody else's, unless one of those is silent.
      out_of_reach: &out_of_reach >-
        {{ down | rejectattr('hosts') | map(attribute='name') | list
           if ansible_limit is undefined or cluster.doubts
              or ansible_play_hosts | map('extract', hostvars, 'kubelet') | rejectattr('answered') | list else [] }}
      why_out_of_reach: &why_out_of_reach >-
        {{ out_of_reach | join(', ') }} is not Ready, and is none of the hosts that answer and are still in the run.
        {{ cluster.doubts.values() | join('. ') ~ '.' if cluster.doubts else
           'If it is off or cut off, see pods-terminating. If the inventory lacks it, add it.' }}
      node: "{{ down | selectattr('hosts', 'contains', inventory_hostname) | first | default(none) }}"
    tasks:
      - import_tasks: tasks/nodes/survey.yaml

      - run_once: true
        block:
          - name: Name the nodes that are left alone
            debug:
              msg: >-
                {{ item.name }} is not Ready, and is left alone, as it has {{ item.set_aside }}.{{
                '' if item.cordoned or item.out_of_service else ' If it always has that, name it in usual_taints.' }}
            loop: "{{ cluster.nodes | rejectattr('ready') | selectattr('set_aside') | list }}"
            loop_control: { label: "{{ item.name }}" }

          - import_tasks: tasks/node-notready/check-spread.yaml

          - name: Check that a node that is down can be reached
            assert:
              that: out_of_reach == [] or down | selectattr('hosts') | list != []
              fail_msg: "{{ why_out_of_reach }}"
              quiet: true

          - name: Name the nodes that cannot be reached
            debug: { msg: "{{ why_out_of_reach }}" }
            when: out_of_reach != []

      - when: node is not none
        block:
          - import_tasks: tasks/node-notready/check-obstacles.yaml

          - name: Report the node
            finding: >-
              The node {{ node.name }} is not Ready: {{ node.why }}. kubelet is {{ kubelet.units.kubelet.state }}{{
              ', and containerd is ' ~ kubelet.units.containerd.state if 'containerd' in kubelet.units else '' }}

plays:
  - name: Bring the nodes back in turn
    hosts: affected
    serial: 1
    on_failure: keep
    environment: *kubeconfig
    tasks:
      - name: Pass over a host that is silent, or has no kubelet
        meta: end_host
        when: not kubelet.present

      - import_tasks: tasks/node-notready/look.yaml
        guard: true

      - name: Pass over a host that needs no restart
        meta: end_host
        when: node is none or node.ready or node.set_aside != ''

      - import_tasks: tasks/node-notready/check-still-down.yaml
        guard: true

      # kubelet cannot start without its runtime.
      - when: node.runtime != 'containerd' or kubelet.units.containerd.state | default('active') == 'active'
        block:
          # Not the service module, whose undo would stop it again.
          - &restart_kubelet
            name: Restart kubelet
            shell: systemctl reset-failed kubelet; systemctl restart kubelet
            irreversible: true
            repeatable: true
            timeout: 3m
            ignore_errors: true

          - name: Wait for the node
            k8s_node_wait: &wait { name: "{{ node.name }}", wait_timeout: "{{ settle }}", steady: "{{ steady }}" }
            delegate_to: "{{ cluster.item }}"
            timeout: &wait_limit "{{ settle + steady + 300 }}"
            ignore_errors: true
            register: waited

      - when: waited is skipped or waited is failed
        guard: true
        block:
          - import_tasks: tasks/node-notready/look.yaml

          - name: Check that the node is still down
            assert:
              that: node is none or not node.ready
              fail_msg: >-
                The node is Ready, so containerd is left alone, but it has not been seen to work.
                {{ waited.msg | default('') }}
              quiet: true

      - when: waited is skipped or waited is failed
        block:
          - name: Check that containerd can be restarted
            assert:
              that:
                - node is not none and not node.set_aside
                - node.runtime == 'containerd' and 'containerd' in kubelet.units
                - kubelet.units.containerd.state != 'masked'
                - kubelet.units.containerd.kill_mode == 'process' or kubelet.units.containerd.state != 'active'
              fail_msg: >-
                containerd is left alone: the node has been set aside or has another runtime, or the unit is masked or
                would take its containers with it.
              quiet: true
            guard: true

          - name: Restart containerd
            shell: systemctl reset-failed containerd; systemctl restart containerd
            irreversible: true
            repeatable: true
            timeout: 3m

          - <<: *restart_kubelet
            name: Restart kubelet on the new containerd

          - name: Wait for the node again
            k8s_node_wait: *wait
            delegate_to: "{{ cluster.item }}"
            timeout: *wait_limit
        rescue:
          - name: Read kubelet's log
            probe: timeout 10 journalctl --no-pager --quiet --output=cat --lines=5 --unit=kubelet | cut -c 1-400
            register: log

          - name: Hand over
            fail:
              msg: |-
                {{ ansible_failed_result.stderr | default('') or ansible_failed_result.msg }}
                kubelet's log ends:
                {{ log.stdout }}
                If that names no cause, reboot it: runbook apply rolling-reboot --limit {{ inventory_hostname }} {{ runbook_site_flags }}

  - name: Verify
    hosts: masters:workers
    environment: *kubeconfig
    vars: { down: *down, out_of_reach: *out_of_reach, why_out_of_reach: *why_out_of_reach }
    tasks:
      - import_tasks: tasks/nodes/survey.yaml

      - name: Check that no node is still down
        assert:
          that: left == [] and out_of_reach == []
          fail_msg: "{{ left | join(', ') ~ ' is still not Ready.' if left else why_out_of_reach }}"
          quiet: true
        vars: { left: "{{ down | selectattr('hosts') | map(attribute='name') | list }}" }
        run_once: true
