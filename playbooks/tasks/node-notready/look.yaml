# Sets kubelet, cluster and node, which is none if the host is no node. Fails unless the node is Ready or may be restarted.
- name: Look at the host again
  kubelet_status:
  register: kubelet

- import_tasks: ../nodes/read-nodes.yaml
  vars: { machines: "{{ {inventory_hostname: kubelet.machine} }}" }

- name: Find its node
  set_fact: { node: "{{ cluster.nodes | selectattr('hosts') | first | default(none) }}" }

- when: node is not none and not node.ready and not node.set_aside
  block:
    - import_tasks: check-spread.yaml
    - import_tasks: check-obstacles.yaml
