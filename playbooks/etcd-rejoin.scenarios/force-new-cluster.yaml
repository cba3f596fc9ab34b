description: A unit that turns out to have --force-new-cluster is not started
extends: incident.yaml

answers:
  - task: Read its settings back
    result: { fault: It is set to start with --force-new-cluster., remedy: other, unit: { forces_new_cluster: true } }

expect:
  exit: 1
  changed: [Have systemd read the unit as it now is]
  failed: [{ task: Check that it will not drop the other members, hosts: ncn-m003, says: start with --force-new-cluster }]
