description: No source answers, so chronyd is not restarted
extends: healthy.yaml

answers:
  - task: Read the clock and chrony
    hosts: ncn-m001
    result: { source: null }
    attempts: [{ answers: null }, { answers: [] }]

expect:
  exit: 1
  findings: [{ hosts: ncn-m001, says: chronyd follows no source }]
  changed: []
  failed: [{ task: Check that chrony can cure it, hosts: ncn-m001, says: No time source answers (ncn-m002) }]
