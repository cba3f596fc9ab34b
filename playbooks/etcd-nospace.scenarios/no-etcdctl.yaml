description: Nothing is begun unless every member's host has etcdctl
extends: incident.yaml

answers:
  - { task: Ask etcd's members, hosts: ncn-m003, result: { etcdctl: null } }

expect:
  exit: 1
  changed: []
  failed: [{ task: Check that every member's host has etcdctl, hosts: masters, says: ncn-m003 has no etcdctl }]
