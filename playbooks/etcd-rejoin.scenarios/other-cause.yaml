description: A member that has crashed on anything but its data is left alone
extends: incident.yaml

answers:
  - task: Ask etcd's members
    hosts: ncn-m003
    result: { fault: ncn-m003 has crashed. Nothing shows that its data is lost or damaged., remedy: other }

expect:
  exit: 1
  findings: []
  changed: []
  failed: [{ task: Check that a start or a replacement cures it, hosts: ncn-m003, says: Nothing shows that its data is lost }]
