description: The old forwarder comes back before it is replaced, so it stays
extends: dead-forwarder.yaml
inputs: { forwarders: [172.30.84.50] }

answers:
  - task: Read Unbound again
    result: { faults: [], forwarding: { dead: [], patch: [] } }

expect:
  exit: 1
  changed: []
  failed:
    - { task: Check that the forwarders are as they were, play: Have the pods load what is mended, says: Start a new run }
