description: Every clock follows its source, and ncn-m002 is the others' time server
hosts:
  masters: [ncn-m001, ncn-m002]
  workers: [ncn-w001]

answers:
  - task: Read the clock and chrony
    result:
      names: []
      lead: [-0.004, 0.003]
      state: running
      unit: chronyd.service
      config_error: null
      servers: [ncn-m002]
      source: 10.252.1.23
      local: true
      behind: 0.000003
      steps_above: null
      answers: null
      start_step: null
  - { task: Read the clock and chrony, hosts: ncn-m001, result: { host: ncn-m001 } }
  - { task: Read the clock and chrony, hosts: ncn-m002, result: { host: ncn-m002, servers: [upstream], source: 10.252.1.9 } }
  - { task: Read the clock and chrony, hosts: ncn-w001, result: { host: ncn-w001 } }

expect:
  exit: 0
  findings: []
  changed: []
