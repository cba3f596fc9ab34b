description: A database at its quota is the incident with no alarm too, and the run fails if it does not shrink
extends: incident.yaml

answers:
  - task: Ask etcd's members
    result: { alarms: [], full: [ncn-m002], fill: 100 }
  - task: Wait until every member serves
    result: { fill: 95, alarms: [] }

expect:
  exit: 1
  findings: [{ hosts: masters, says: at 100% of its quota on ncn-m002 }]
  changed:
    - Save a snapshot, which a rollback keeps
    - Drop the history of the keys
    - { task: Defragment the member, hosts: masters, args: { alarm: "" } }
  failed: [{ task: Check that the databases now fit, says: The live keys alone take 95% of the quota }]
