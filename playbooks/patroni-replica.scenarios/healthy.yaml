description: Every replica follows its leader, as the first master that has kubectl sees
hosts:
  masters: [ncn-m001, ncn-m002]

answers:
  - task: Look for kubectl
    result: { usable: true, obstacle: null }
  - task: Ask every member for its role, its leader and its lag
    result: { present: true, healthy: true, troubles: [], stuck: [] }

expect:
  exit: 0
  findings: []
  changed: []
  ran:
    - { task: "Ask every member for its role, its leader and its lag", hosts: ncn-m001, args: { max_lag: 16777216 } }
  not_ran: [Say that there is no Patroni]
