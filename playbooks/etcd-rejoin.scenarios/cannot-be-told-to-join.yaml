description: A member is not removed if its unit cannot be edited to join the cluster
extends: incident.yaml

answers:
  - task: Ask etcd's members
    hosts: ncn-m003
    result: { unit: { join_obstacle: The unit does not spell out --initial-cluster-state } }

expect:
  exit: 1
  changed: []
  failed: [{ task: Check that the unit can be told to join, hosts: ncn-m003, says: does not spell out }]
