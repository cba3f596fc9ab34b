description: The only node that is down is no host that answers
extends: healthy.yaml

answers:
  - { task: Look at the host, hosts: ncn-w002, result: { answered: false, present: false, machine: null } }
  - task: Read the nodes through the first master that answers
    result: { nodes: [{ name: ncn-w002, ready: false, set_aside: "", hosts: [] }] }

expect:
  exit: 1
  changed: []
  failed: [{ task: Check that a node that is down can be reached, says: [ncn-w002 is not Ready, see pods-terminating] }]
