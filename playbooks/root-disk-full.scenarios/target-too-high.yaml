description: A target that would still count as full is refused
extends: incident.yaml
inputs: { target: 86 }

expect:
  exit: 1
  changed: []
  failed: [{ task: Check that the target is not a full disk, says: add -e target=85 }]
