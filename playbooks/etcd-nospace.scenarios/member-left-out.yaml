description: The fix needs the host of every member
extends: incident.yaml
flags: { limit: ncn-m001 }

expect:
  exit: 1
  changed: []
  failed: [{ task: Check that every member's host is in the run, says: "etcd has 3 members, and this run has 1 of their hosts" }]
