description: A member that neither serves nor crashes within its patience is not replaced
extends: incident.yaml
inputs: { patience: 2s }

answers:
  - task: [Ask etcd's members, Read its settings back, Wait until it serves or crashes]
    hosts: ncn-m003
    result: { fault: ncn-m003 takes no connections. It runs., remedy: start, unit: { running: true, crashed: false } }

expect:
  exit: 1
  changed: [Have systemd read the unit as it now is]
  ran: [{ task: Wait until it serves or crashes, attempts: 3 }]
  failed: [{ task: Check that it has come to something, hosts: ncn-m003, says: add -e replace=ncn-m003 }]
