description: Every pod is ready and the address is silent, so no pod is restarted
extends: healthy.yaml

answers:
  - task: Read Unbound's answers, records, forwarders and jobs
    result:
      resolves: false
      faults: ["10.92.100.225 gives no answer for api-gw-service-nmn.local, though the records have it. Pods ready: 2 of 2"]
      obstacle: 10.92.100.225 gives no answer for api-gw-service-nmn.local, though every pod is ready.

expect:
  exit: 1
  findings: []
  changed: []
  failed:
    - { task: Check that the fault is Unbound's own, says: though every pod is ready }
