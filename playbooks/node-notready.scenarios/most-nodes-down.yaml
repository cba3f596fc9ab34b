description: Nodes that are down together most likely share a cause, so none is restarted
extends: healthy.yaml

answers:
  - task: Read the nodes through the first master that answers
    result:
      nodes:
        - { name: ncn-m001, ready: true, set_aside: "", hosts: [ncn-m001] }
        - { name: ncn-w001, ready: false, set_aside: "", hosts: [ncn-w001] }
        - { name: ncn-w002, ready: false, set_aside: "", hosts: [ncn-w002] }

expect:
  exit: 1
  changed: []
  failed: [{ task: Check that most nodes are up, says: 2 of 3 nodes are not Ready }]
