description: Another node is not Ready
extends: healthy.yaml

answers:
  - task: Read the nodes through the first master that answers
    result:
      nodes:
        - { name: ncn-m002, hosts: [ncn-m002], ready: true }
        - { name: ncn-w001, hosts: [], ready: false, out_of_service: false }

expect:
  exit: 1
  changed: []
  failed:
    - { task: Check that the other nodes are Ready, says: ncn-w001 is not Ready }
