description: A node with a full disk is not restarted
extends: incident.yaml

answers:
  - task: Look for what a restart cannot cure
    result: { obstacles: ["The disk / is out of space: run root-disk-full first."] }

expect:
  exit: 1
  findings: []
  changed: []
  failed: [{ task: Check that a restart can help, hosts: ncn-w001, says: run root-disk-full first }]
