description: The listener's timeouts are long enough, and in force
hosts:
  openstack: [undercloud]

answers:
  - task: Ask Octavia's API
    result:
      listed: 3
      found: true
      id: 7e1b
      name: api-listener
      listener_status: ACTIVE
      endpoint: "172.30.0.1:6443"
      provider: amphora
      tunable: true
      client: 500000
      member: 500000
      lowest: 500000

expect:
  exit: 0
  findings: []
  changed: []
  ran:
    - { task: Say what was seen, says: Listener 7e1b has an idle limit of 500000 ms }
