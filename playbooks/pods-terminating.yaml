title: Pods stay Terminating on a node that has died
description: >-
  Only a node's kubelet can confirm that a pod has ended, so the pods of a dead node stay Terminating, and a StatefulSet
  makes no others in their place. Once the node is proven off, this playbook deletes them by force.
outcome: contains
alerts: [KubeNodeNotReady, KubeNodeUnreachable]
symptoms:
  - "Multi-Attach error for volume: Volume is already exclusively attached to one node and can't be attached to another"
  - "Multi-Attach error for volume: Volume is already used by pod(s)"
  - "TaintManagerEviction Marking for deletion Pod"
  - "Terminating"
notes: |
  A node that is only cut off still runs its pods, and a second copy of a pod can corrupt its data. A failed login
  therefore proves nothing. Give one of these proofs that the node is off:

  - Let the playbook ask the node's BMC. Put `bmc_password` in a file, and add `-e @bmc.yaml`. A master then asks
    `NODE-mgmt` with `ipmitool`, as on CSM. `-e bmcs=NODE=ADDRESS` names another BMC, and you must be sure that it is
    the right one.
  - Give the node the taint `node.kubernetes.io/out-of-service`. From 1.26 on, Kubernetes then frees the pods itself.
  - If you have seen that the node is off, add `-e powered_off=NODE`, with its name in Kubernetes. `--yes` and `--force`
    do not count as proof.

  ## What it does

  1. The playbook deletes by force the Terminating pods that the check listed. It deletes each by its UID, so a new pod
     of the same name is safe, on a resume too.
  2. It waits until each StatefulSet has a new pod of the same name that is ready. Kubernetes waits six minutes before
     it detaches a dead node's volumes.

  Kubernetes marks a dead node's pods five minutes after the node falls silent. Run the playbook again for any that it
  marks later.

  ## What cannot be undone

  The deletion of a pod cannot be undone.

  ## When it stops

  The playbook leaves a node's pods alone in these cases:

  - There is no proof that the node is off.
  - The BMC says that the node has power. That outweighs every other proof.
  - A host of the inventory answers with the node's name or address, or its kubelet still reports. Run
    [`node-notready`](node-notready.md) instead.
  - The node is Ready. A pod that is stuck there has another cause.
  - `--limit` names the node neither by its node name nor by its address.

  Finalizers outlast a forced deletion. The playbook names them and never removes them, and the run fails while they
  hold a pod.

  ## Limits

  The playbook unmaps no volume by force, and does not power the node on or off. It has not been tried with a real BMC,
  or with volumes that attach.

inputs:
  bmc_password: { type: string, default: "", secret: true, help: "The BMCs' password. Without it, none is asked" }
  bmc_user: { type: string, default: root, help: The BMCs' user }
  bmcs: { type: list, default: [], pattern: "[^=]+=[^=]+", help: "NODE=ADDRESS, for each BMC that is not NODE-mgmt" }
  powered_off: { type: list, default: [], help: The nodes that you have seen to be off }
  finalizer_wait: { type: duration, default: 30s, help: How long finalizers may hold a pod after its deletion }
  start_timeout: { type: duration, default: 8m, min: 1, help: How long a StatefulSet's new pod may take to be ready }
  request_timeout: { type: duration, default: 5s, min: 1, help: How long a read may take }
  kubeconfig: { type: string, default: "", help: "The kubeconfig on the masters. By default, it is looked for" }

detect:
  - name: Look for pods on silent nodes
    hosts: masters:workers
    environment: &kubeconfig { K8S_AUTH_KUBECONFIG: "{{ kubeconfig }}" }
    vars: { stuck_pods: true }
    tasks:
      - name: Begin with none
        set_fact: { stuck: [] }

      - import_tasks: tasks/nodes/survey.yaml

      - run_once: true
        vars:
          holding: "{{ cluster.nodes | selectattr('terminating') | list }}"
        block:
          - name: Sort the nodes that have such pods
            set_fact:
              stuck: "{{ stuck + ([] if obstacle else [item]) }}"
              obstacles: "{{ obstacles | default([]) + ([obstacle] if obstacle else []) }}"
            loop: "{{ holding }}"
            loop_control: { label: "{{ item.name }}" }
            vars:
              pods: "{{ item.terminating | map(attribute='text') | join(', ') }}"
              names: >-
                {{ ansible_play_hosts + ansible_play_hosts | map('extract', hostvars) | selectattr('ansible_host', 'defined')
                   | map(attribute='ansible_host') | list }}
              obstacle: >-
                {{ 'Pods are Terminating on ' ~ item.name ~ ', which is not off: it answers as ' ~ item.answers_as[0]
                     ~ '. Run node-notready.' if item.answers_as else
                   'Pods are Terminating on ' ~ item.name ~ ', which is not off: its kubelet still reports. Run node-notready.'
                     if not item.silent else
                   'Only finalizers hold ' ~ pods ~ '. Mend the controllers that own them.'
                     if item.terminating | rejectattr('held') | list == [] else
                   'Pods are Terminating on ' ~ item.name ~ ', which --limit does not name.'
                     if ansible_limit is defined and not names | intersect([item.name] + item.addresses) else '' }}

          - name: Check that there is a pod to free
            assert: { that: "stuck != []", fail_msg: "{{ obstacles | join(' ') }}", quiet: true }
            when: holding != []

          - name: Name the pods that cannot be freed
            debug: { msg: "{{ obstacles | join(' ') }}" }
            when: holding != [] and obstacles != []

          - name: Report the pods
            finding: >-
              The node {{ item.name }} is silent, and its pods stay Terminating:
              {{ item.terminating | map(attribute='text') | join(', ') }}
            loop: "{{ stuck }}"
            loop_control: { label: "{{ item.name }}" }

          - name: Name the nodes whose pods may follow
            debug: { msg: "{{ item.name }} is not Ready, and Kubernetes has not yet marked its pods for deletion." }
            loop: "{{ cluster.nodes | selectattr('movable') | rejectattr('terminating') | list }}"
            loop_control: { label: "{{ item.name }}" }

plays:
  # No task runs on the play's own hosts, so one that is off does not fail.
  - name: Free the pods
    hosts: masters:workers
    run_once: true
    on_failure: keep
    environment: *kubeconfig
    vars:
      pods: "{{ stuck | selectattr('name', 'in', proven) | map(attribute='terminating') | flatten }}"
      left: "{{ cluster.nodes | map(attribute='terminating') | flatten }}"
    tasks:
      - name: End if no pod is stuck
        meta: end_play
        when: stuck == []

      - import_tasks: tasks/pods-terminating/prove-off.yaml
        guard: true

      - name: Choose the nodes
        set_fact: { proven: "{{ proofs.keys() | list }}" }

      - name: Check that they are proven off
        assert:
          that: proven != [] and proven | difference(proofs.keys() | list) == []
          fail_msg: "{{ refusals | join(' ') or 'The node has left the cluster, which now removes its pods.' }}"
          success_msg: "{% for name, proof in proofs.items() %}{{ name }} is off: {{ proof }}. {% endfor %}"
        guard: true

      - name: Delete their Terminating pods by force
        k8s:
          state: absent
          definition: "{{ pods | rejectattr('held') | map(attribute='definition') | list }}"
          match_uid: true
          delete_options: { gracePeriodSeconds: 0 }
        delegate_to: "{{ cluster.item }}"

      - name: Give finalizers time
        k8s_nodes: { stuck_pods: true }
        delegate_to: "{{ cluster.item }}"
        register: now
        until: >-
          now is succeeded and
          now.nodes | map(attribute='terminating') | flatten | selectattr('uid', 'in', pods | map(attribute='uid') | list) | list == []
        retries: "{{ finalizer_wait // 2 }}"
        delay: 2
        ignore_errors: true

      - name: Wait for each StatefulSet's new pod
        k8s_info:
          kind: Pod
          namespace: "{{ item.definition.metadata.namespace }}"
          name: "{{ item.definition.metadata.name }}"
          wait: true
          wait_timeout: "{{ start_timeout }}"
        delegate_to: "{{ cluster.item }}"
        timeout: "{{ start_timeout + 300 }}"
        loop: "{{ pods | selectattr('comes_back') | list }}"
        loop_control: { label: "{{ item.text }}" }
        when: item.uid not in now.nodes | default([]) | map(attribute='terminating') | flatten | map(attribute='uid')

      - import_tasks: tasks/nodes/read-nodes.yaml
        vars: { machines: {}, stuck_pods: true }

      - name: Check that no pod is still stuck
        assert:
          that: remaining == []
          fail_msg: "Still Terminating: {{ remaining | map(attribute='text') | join(', ') }}. {{ refusals | join(' ') }}"
          quiet: true
        vars:
          remaining: >-
            {{ left if ansible_limit is undefined else cluster.nodes
               | selectattr('name', 'in', stuck | map(attribute='name') | list) | map(attribute='terminating') | flatten }}
