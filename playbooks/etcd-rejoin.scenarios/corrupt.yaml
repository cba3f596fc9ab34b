description: Under a CORRUPT alarm no member is replaced
extends: incident.yaml

answers:
  - { task: Ask etcd's members, result: { alarms: [CORRUPT] } }

expect:
  exit: 1
  changed: []
  failed: [{ task: Check that the members agree on the data, hosts: masters, says: might copy the wrong data }]
