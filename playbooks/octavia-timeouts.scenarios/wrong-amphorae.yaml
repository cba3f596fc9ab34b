description: The amphorae in the inventory do not have the listener, which rules nothing out
extends: queens.yaml

answers:
  - task: Read the amphora's files
    replace: true
    result: { found: false }

expect:
  exit: 1
  changed: []
  failed:
    - { task: Check that the timeouts were read, says: none that was read has it }
