description: It is not clear which node the host is, so none is drained
extends: healthy.yaml

answers:
  - task: Read the nodes through the first master that answers
    result:
      nodes: [{ name: ncn-m002, hosts: [], ready: true }]
      doubts: { ncn-m002: "ncn-m002 is like the node ncn-m002, but lacks its address or has another machine ID" }

expect:
  exit: 1
  changed: []
  failed:
    - { task: Check that it is known which node to drain, says: another machine ID }
