description: Members that are not one cluster are left alone
extends: incident.yaml

answers:
  - { task: Ask etcd's members, hosts: ncn-m003, result: { cluster_id: 7e27652122e8b2ae } }

expect:
  exit: 1
  changed: []
  failed: [{ task: Check that the members are one cluster, hosts: masters, says: have separate etcd clusters }]
