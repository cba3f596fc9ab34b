description: The hosts lead to different listeners, so neither is changed
extends: queens.yaml

answers:
  - task: Read the amphora's files
    hosts: amphora-2
    result: { id: 04af }

expect:
  exit: 1
  changed: []
  failed:
    - { task: Check that there is one listener, says: "leads to: 7e1b, 04af" }
