description: A zone whose forwarder is dead is dropped, and comes back after its day, once the forwarder answers
extends: healthy.yaml

answers:
  - task: ["Read Unbound's answers, records, forwarders and jobs", Read Unbound again]
    result:
      faults: ['No forwarder of the zone "." answers: 172.30.84.40']
      remarks: []
      records: { state: good }
      forwarding:
        dead: [{ name: ., servers: [172.30.84.40] }]
        useless: []
        patch: &drop
          - { op: test, path: /data/unbound.conf, value: "server:\nforward-zone:\n  name: .\n  forward-addr: 172.30.84.40\n" }
          - { op: replace, path: /data/unbound.conf, value: "server:\n" }
  - task: [Change the forwarders, Restart Unbound]
  - task: Look the name up, three times in a row
    result: { resolves: true, faults: [], remarks: [] }

expect:
  exit: 0
  findings: ["answers: 172.30.84.40"]
  changed:
    - { task: Change the forwarders, play: Drop the dead forwarders for a day, args: { patch: *drop } }
    - Restart Unbound

afterwards:
  - command: expire
    answers:
      - task: Ask the dropped forwarders
        result: { forwarding: { useless: [] } }
    expect:
      exit: 0
      ran:
        - { task: Ask the dropped forwarders, args: { forwarders: [172.30.84.40] } }
      rolled_back: [Change the forwarders, Restart Unbound]
