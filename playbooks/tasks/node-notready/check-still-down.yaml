# Takes node, from look.yaml.
- name: Check that the node still needs a restart
  assert:
    that: node is not none and not node.ready and not node.set_aside
    fail_msg: The node has become Ready, or somebody has set it aside. Apply the playbook again.
    quiet: true
