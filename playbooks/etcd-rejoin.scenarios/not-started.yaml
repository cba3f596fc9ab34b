description: The crash of an earlier run is no evidence if systemd does not start the unit again
extends: incident.yaml
inputs: { patience: 2s }

answers:
  - { task: Wait until it serves or crashes, result: { unit: { run: 0a125be4 } } }

expect:
  exit: 1
  changed: [Have systemd read the unit as it now is, "Start etcd, which a rollback leaves running"]
  failed: [{ task: Check that systemd has run it, hosts: ncn-m003, says: systemd did not start etcd }]
