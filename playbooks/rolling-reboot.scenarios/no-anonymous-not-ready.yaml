description: Both API servers refuse anonymous requests alike, though the other master's is not ready
extends: no-anonymous.yaml

answers:
  - task: Ask those again with the master's kubeconfig
    item: ncn-m001
    result: { good: [] }

expect:
  exit: 1
  changed: []
  failed:
    - { task: Check that the others can take its clients, says: The API server of ncn-m001 is not ready }
