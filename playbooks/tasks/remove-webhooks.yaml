# Takes current (from webhooks), remove_webhooks, webhook_copies and cluster (from kubeconfig_server).
- name: Check that each named webhook is stale
  assert:
    that: item.name in current.stale | map(attribute='name')
    fail_msg: "{{ item.name }} is {{ item.state }}, and only a stale webhook is removed."
    quiet: true
  loop: "{{ current.configurations | selectattr('name', 'in', remove_webhooks) }}"
  loop_control: &by_name { label: "{{ item.name }}" }

- name: Name those that are not there
  debug: { msg: "There is no webhook configuration named {{ item }}, so none was removed for it." }
  loop: "{{ remove_webhooks | difference(current.configurations | map(attribute='name')) }}"

- when: chosen | length > 0
  vars:
    chosen: "{{ current.stale | selectattr('name', 'in', remove_webhooks) }}"
    copy: "{{ webhook_copies }}/{{ item.kind }}-{{ item.name }}-{{ item.version }}.json"
  block:
    # For the operator: prune removes the backup that a rollback uses, and a rollback would remove a module's copy.
    - name: Save each one, in a copy that a rollback leaves
      command:
        cmd: install -D -m 0600 /dev/stdin {{ copy | quote }}
        stdin: "{{ item.manifest }}"
      irreversible: true
      repeatable: true
      loop: "{{ chosen }}"
      loop_control: *by_name

    - name: Delete each one, unless it has changed since it was judged
      k8s:
        state: absent
        api_version: admissionregistration.k8s.io/v1
        kind: "{{ item.kind }}"
        name: "{{ item.name }}"
        delete_options: { preconditions: { resourceVersion: "{{ item.version }}" } }
        kubeconfig: "{{ cluster.kubeconfig }}"
      loop: "{{ chosen }}"
      loop_control: *by_name

    - name: Read the webhooks back
      webhooks: { kubeconfig: "{{ cluster.kubeconfig }}" }
      register: remaining

    - name: Check that each one is gone
      assert:
        that: item.name not in remaining.stale | map(attribute='name')
        fail_msg: "{{ item.name }} is still there and stale: a finalizer holds it, or its owner has created it again."
        quiet: true
      loop: "{{ chosen }}"
      loop_control: *by_name
