description: A host that sees no quorum where the others do is cut off, and its member is left alone
extends: incident.yaml

answers:
  - task: Ask etcd's members
    hosts: ncn-m003
    result:
      troubles: [ncn-m001 does not answer, ncn-m002 does not answer]
      no_quorum: etcd has lost its quorum, or this host is cut off from it
      fault: etcd has lost its quorum, or this host is cut off from it.
      remedy: other

expect:
  exit: 1
  changed: []
  failed: [{ task: Check that this host is not cut off, hosts: ncn-m003, says: "Seen from here, ncn-m001 does not answer" }]
