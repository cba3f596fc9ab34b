description: A member that serves once it is started is not replaced, and an alarm that is left is named
extends: incident.yaml

answers:
  - task: [Wait until it serves or crashes, Ask etcd's members again]
    result: { fault: null, remedy: none, own: { healthy: true }, unit: { running: true, crashed: false, run: null } }
  - { task: Wait until every member serves, result: { alarms: [NOSPACE] } }

expect:
  exit: 0
  changed: [Have systemd read the unit as it now is, "Start etcd, which a rollback leaves running"]
  ran: [{ task: Say what is left to do, hosts: ncn-m003, says: "etcd refuses writes: NOSPACE" }]
  not_ran: [Put and delete a key through this host's member]
