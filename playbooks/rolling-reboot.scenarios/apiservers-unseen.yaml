description: The API servers listen elsewhere, so it is not known that another is ready
extends: healthy.yaml

answers:
  - task: Ask each master's own API server
    result: { failed: true, status: -1 }

expect:
  exit: 1
  changed: []
  failed:
    - { task: Check that the API servers can be seen, says: Give their address as own_apiserver }
