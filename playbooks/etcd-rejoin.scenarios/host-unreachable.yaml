description: The broken member's host does not answer, so the others say that it could not be asked
extends: incident.yaml

answers:
  - { task: Ask etcd's members, hosts: ncn-m003, unreachable: true }

expect:
  exit: 1
  changed: []
  failed:
    - { task: Ask etcd's members, hosts: ncn-m003 }
    - task: Check that the broken member's host is in the run
      hosts: [ncn-m001, ncn-m002]
      says: See why ncn-m003 could not be asked
