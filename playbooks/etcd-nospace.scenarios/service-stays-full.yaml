description: A service's alarm stays armed if its live keys alone fill the quota
extends: service-full.yaml

answers:
  - { task: Wait until every member serves, result: { fill: 95 } }

expect:
  exit: 1
  changed:
    - Save a snapshot of services/bss-etcd, which a rollback keeps
    - Drop the history of its keys
    - Defragment services/bss-etcd-1
    - Defragment services/bss-etcd-0
  failed: [{ task: Check that the databases now fit, says: "take 95% of the quota, so the alarm stays" }]
