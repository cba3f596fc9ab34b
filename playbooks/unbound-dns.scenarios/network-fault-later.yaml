description: By the time of the fix the fault is on the way to the pods, so the plan is dropped
extends: dead-forwarder.yaml

answers:
  - task: Read Unbound's answers, records, forwarders and jobs
    play: Mend the records
    result:
      resolves: false
      forwarding: { dead: [], patch: [] }
      obstacle: 10.92.100.225 gives no answer for api-gw-service-nmn.local, though every pod is ready.

expect:
  exit: 1
  changed: []
  failed:
    - { task: Check that the fault is Unbound's own, play: Mend the records, says: though every pod is ready }
