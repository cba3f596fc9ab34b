description: The other master's API server is still starting, so the host has the only one that is ready
extends: healthy.yaml

answers:
  - task: Ask each master's own API server
    item: ncn-m001
    result: { failed: true, status: 403 }
  - task: Ask those again with the master's kubeconfig
    result: { good: [] }

expect:
  exit: 1
  changed: []
  failed:
    - { task: Check that the others can take its clients, says: The API server of ncn-m001 is not ready }
