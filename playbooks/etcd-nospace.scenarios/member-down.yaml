description: No member is defragmented while another does not serve
extends: incident.yaml

answers:
  - { task: Ask etcd's members, result: { troubles: [ncn-m003 takes no connections] } }

expect:
  exit: 1
  changed: []
  failed: [{ task: Check that every member serves, hosts: masters, says: ncn-m003 takes no connections. Run etcd-rejoin first }]
