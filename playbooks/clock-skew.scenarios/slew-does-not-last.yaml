description: A small offset is waited for and not stepped, and the run fails when it comes back
extends: healthy.yaml

answers:
  - task: Read the clock and chrony
    hosts: ncn-w001
    attempts: [{ behind: 2 }, { behind: 2 }, { behind: 0 }, { behind: 0.5 }]
  - task: Wait until the offset stays small
    result: { source: 10.252.1.23 }
    attempts: [{ behind: 0.051 }, { behind: 0.05 }]

expect:
  exit: 1
  findings: [{ hosts: ncn-w001, says: behind its source }]
  changed: []
  ran: [{ task: Wait until the offset stays small, hosts: ncn-w001, attempts: 4 }]
  failed:
    - { task: Check that the clock agrees with its sources and the other nodes, hosts: ncn-w001, says: behind its source }
