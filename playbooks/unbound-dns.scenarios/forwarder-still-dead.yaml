description: The dropped zone stays away after its day, while its forwarder is silent
extends: dead-forwarder.yaml

expect:
  exit: 0

afterwards:
  - command: expire
    answers:
      - task: Ask the dropped forwarders
        result: { forwarding: { useless: [172.30.84.40] } }
    expect:
      exit: 3
      failed:
        - { task: Check that they answer again, says: 172.30.84.40 still gives no answer }
      rolled_back: []
