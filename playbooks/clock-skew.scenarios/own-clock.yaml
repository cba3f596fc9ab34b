description: A time server that serves its own clock, and a node with no chrony, are named and are no incident
extends: healthy.yaml

answers:
  - task: Read the clock and chrony
    hosts: ncn-m002
    result: { source: null }
    attempts: [{ answers: null }, { answers: [] }]
  - task: Read the clock and chrony
    hosts: ncn-w001
    result: { state: unused, unit: null, servers: [], source: null, local: false }

expect:
  exit: 0
  findings: []
  changed: []
  ran:
    - { task: Read the clock and chrony, hosts: all, args: { measure: false } }
    - { task: Read the clock and chrony, hosts: ncn-m002, args: { measure: true } }
    - { task: Say that there is no chrony, hosts: ncn-w001 }
    - { task: Say that the time comes from no source, hosts: ncn-m002 }
