description: Two servers are bad, so neither is drained
extends: incident.yaml

answers:
  - task: Read from each API server directly
    result:
      good: ["10.0.0.3:6443"]
      bad: ["10.0.0.4:6443", "10.0.0.5:6443"]
      faults: { "10.0.0.4:6443": timed out }

expect:
  exit: 1
  changed: []
  failed:
    - { task: Check that only one server is bad, says: "10.0.0.4:6443, 10.0.0.5:6443" }
