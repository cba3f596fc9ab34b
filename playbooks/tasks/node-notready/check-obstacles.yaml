# Takes node.
- name: Look for what a restart cannot cure
  kubelet_status: { obstacles: true }
  register: causes

- name: Check that a restart can help
  assert:
    that: causes.obstacles == []
    fail_msg: "The node {{ node.name }} is not Ready, and a restart would not help. {{ causes.obstacles | join(' ') }}"
    quiet: true
