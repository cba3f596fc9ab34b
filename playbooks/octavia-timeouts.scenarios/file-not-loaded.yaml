description: An amphora's file has long timeouts, but its HAProxy has not read it
extends: queens.yaml

answers:
  - task: Read the amphora's files
    result: { lowest: 500000 }
  - task: Read the amphora's files
    hosts: amphora-2
    result: { loaded: false }

expect:
  exit: 1
  findings: []
  changed: []
  failed:
    - { task: Check that HAProxy runs with those files, says: ["On amphora-2,", --force] }
