description: A new forwarder that resolves nothing is refused
extends: dead-forwarder.yaml
inputs: { forwarders: [172.30.84.50] }

answers:
  - task: Read Unbound's answers, records, forwarders and jobs
    result: { forwarding: { useless: [172.30.84.50] } }

expect:
  exit: 1
  changed: []
  failed:
    - { task: Check that the new forwarders work, says: 172.30.84.50 resolves no name }
