description: The timeouts are raised through the API, and a silent connection outlasts the old limit
extends: healthy.yaml

answers:
  - task: Ask Octavia's API
    result: { member: 50000, lowest: 50000 }
  - task:
      - Check that the API answers through the balancer
      - Set both timeouts of the listener
      - Hold a silent connection past the old limit

expect:
  exit: 0
  findings: ["silent for 50000 ms (client 500000, member 50000)"]
  changed:
    - { task: Set both timeouts of the listener, hosts: undercloud, args: { raise_to: 500000 } }
  ran:
    - { task: Hold a silent connection past the old limit, args: { endpoint: "172.30.0.1:6443", silence: 51 } }
    - { task: Say what is left to do, says: oc rollout retry }

afterwards:
  - command: rollback
    expect:
      exit: 0
      rolled_back: [Set both timeouts of the listener]
