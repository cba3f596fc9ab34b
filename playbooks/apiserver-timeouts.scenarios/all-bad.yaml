description: No API server answers, so none is singled out
extends: healthy.yaml

answers:
  - task: Read from each API server directly
    result: { good: [], bad: ["10.0.0.3:6443", "10.0.0.4:6443", "10.0.0.5:6443"] }

expect:
  exit: 1
  findings: []
  changed: []
  failed:
    - { task: Check that some API server works, says: Look at etcd and the network }
