description: The manager writes no records, so the pods keep those that they have
extends: incident.yaml

answers:
  - task: Read Unbound again
    result: { records: { state: empty }, faults: [Unbound's records are empty] }

expect:
  exit: 1
  changed: [Delete the hung jobs, Empty the records that cannot be decoded, Run the manager]
  failed:
    - { task: Check that new pods would have good records, says: records are empty. So the pods are not restarted }
