description: Another server has failed a read, so too few good ones would stay
extends: incident.yaml

answers:
  - task: Read from each API server directly
    result: { good: ["10.0.0.3:6443"] }

expect:
  exit: 1
  changed: []
  failed:
    - { task: Check that two good servers stay in service, says: would stay in service in api }
