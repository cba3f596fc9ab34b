description: Long timeouts on one amphora of a pair rule nothing out
extends: amphora-left-out.yaml

answers:
  - task: Read the amphora's files
    result: { lowest: 500000 }

expect:
  exit: 1
  findings: []
  changed: []
  failed:
    - { task: Check that every amphora was read, says: "2 amphorae, and only 1 could be read" }
