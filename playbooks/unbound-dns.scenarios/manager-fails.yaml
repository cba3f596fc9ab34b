description: The manager fails, so its log is shown and the pods stay
extends: incident.yaml

answers:
  - task: Wait for it to end
    result: { resources: [{ status: { failed: 1 } }] }
  - task: Read its log
    result: { log: "Kea gave no leases\n" }

expect:
  exit: 1
  changed: [Delete the hung jobs, Empty the records that cannot be decoded, Run the manager]
  failed:
    - { task: Check that the manager works, says: [did not complete, Kea gave no leases] }
