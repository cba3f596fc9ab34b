# For detect. Sets kubelet on each host and, unless the site has no kubelet, cluster. A host may be off.
- name: Look at the host
  kubelet_status: { optional: true }
  register: kubelet

- name: Say that there is no kubelet
  not_installed: No kubelet has run on any host that was checked.
  when: not has_nodes
  vars: &nodes
    kubelets: "{{ ansible_play_hosts | map('extract', hostvars, 'kubelet') | list }}"
    has_nodes: "{{ kubelet.present or kubelets | selectattr('present') | list != [] or kubelets | rejectattr('answered') | list != [] }}"

- name: End where there are no nodes
  meta: end_play
  when: not has_nodes
  vars: *nodes

- import_tasks: read-nodes.yaml
  run_once: true
  vars:
    <<: *nodes
    machines: "{{ dict(ansible_play_hosts | zip(kubelets | map(attribute='machine'))) }}"
