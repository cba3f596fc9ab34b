description: With -e replace the member is not tried first, and the new one is not started unless it would join the others
extends: incident.yaml
inputs: { replace: [ncn-m003] }

answers:
  - { task: Read its settings back, result: { unit: { cluster_state: new } } }

expect:
  exit: 1
  changed:
    - { task: "Save a snapshot, remove the member, set its data aside, and add it again", args: { force: true } }
    - Have it join the existing cluster
    - Have systemd read the unit as it now is
  failed: [{ task: Check that a new member will join the others, hosts: ncn-m003, says: is still not existing }]
