description: The node has a pod again after its drain, so it is not rebooted
extends: healthy.yaml

answers:
  - task: Read the nodes through the first master that answers
    play: Reboot the hosts in turn
    attempts: [{}, { nodes: [{ name: ncn-m002, hosts: [ncn-m002], ready: true, cordoned: true, movable: [services/cray-bss-0] }] }]

expect:
  exit: 1
  changed: [Cordon the node, Drain the node]
  failed:
    - { task: Check that the node is still drained, says: it has the pods services/cray-bss-0 }
