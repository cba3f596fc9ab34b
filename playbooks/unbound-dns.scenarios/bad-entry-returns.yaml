description: The manager writes a bad entry again, so the run stops and says where to mend it
extends: incident.yaml

answers:
  - task: Read Unbound's answers, records, forwarders and jobs
    result:
      faults: ['Unbound cannot load 1 of its records: {"hostname":"","ip-address":"10.254.0.69"}']
      records: { state: bad }
      manager: { hung: [] }

expect:
  exit: 1
  findings: [cannot load 1 of its records]
  changed: [Run the manager]
  failed:
    - { task: Check that the bad entry has gone, says: [10.254.0.69, -e suspend_manager=true] }
