description: The time server's chronyd is started first, and a clock that is far off is stepped once that is allowed
extends: healthy.yaml

answers:
  # Each node is read by the check, at its turn, and after each change.
  - task: Read the clock and chrony
    hosts: ncn-m002
    attempts:
      - { state: stopped, source: null }
      - { state: stopped, source: null, answers: [{ name: upstream, peer: false, behind: 0.001 }], start_step: 0 }
      - { state: running }
  - task: Read the clock and chrony
    hosts: ncn-w001
    attempts:
      - { lead: [89.99, 90.01], behind: -90 }
      - { lead: [89.99, 90.01], behind: -90, answers: [{ name: ncn-m002, peer: false, behind: -90 }] }
      - { behind: 0 }
  - task: [Start chronyd anew, Step the clock]
  - task: Wait until it follows a source
    result: { state: running }
    attempts: [{ source: null }, { source: 10.252.1.9 }]
  - task: Ask whether the clock may be stepped
    result: { user_input: step }
  - task: Wait until the offset stays small
    result: { source: 10.252.1.23, behind: 0.002 }

expect:
  exit: 0
  findings:
    - { hosts: ncn-m002, says: chronyd is not running }
    - { hosts: ncn-w001, says: The clock is 1m 30s ahead of its source }
  changed:
    - { task: Start chronyd anew, hosts: ncn-m002, args: { max_step: 0, unknown_step: false } }
    - { task: Step the clock, hosts: ncn-w001, command: chronyc waitsync 1 95 && chronyc makestep }
  ran:
    - { task: Wait until it follows a source, hosts: ncn-m002, attempts: 2 }
    - { task: Show the step, hosts: ncn-w001, says: The clock of ncn-w001 is to be stepped }
    - { task: Check that the step is allowed, hosts: ncn-w001 }
    - { task: Wait until the offset stays small, hosts: ncn-w001, attempts: 3 }
    - { task: Check that the clock agrees with its sources and the other nodes, hosts: all }

afterwards:
  - command: rollback
    expect:
      exit: 0
      rolled_back: [{ task: Start chronyd anew, hosts: ncn-m002 }]
