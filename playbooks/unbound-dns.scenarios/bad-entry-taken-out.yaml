description: On request the manager is suspended and the bad entry taken out, and a rollback undoes both
extends: bad-entry-returns.yaml
inputs: { suspend_manager: true }

answers:
  - task: Read Unbound's answers, records, forwarders and jobs
    attempts:
      - {}
      - {}
      - records:
          patch: &clean
            - { op: test, path: /data/records.json, value: '[{"hostname":"ncn-m001"},{"hostname":""}]' }
            - { op: replace, path: /data/records.json, value: '[{"hostname":"ncn-m001"}]' }
      - { records: { state: good }, manager: { suspended: true } }
  - task: [Suspend the manager, Take the bad entries out]

expect:
  exit: 0
  changed:
    - Run the manager
    - { task: Suspend the manager, args: { name: cray-dns-unbound-manager, definition: { spec: { suspend: true } } } }
    - { task: Take the bad entries out, args: { patch: *clean } }
    - Restart Unbound

afterwards:
  - command: rollback
    expect:
      exit: 0
      rolled_back: [Take the bad entries out, Suspend the manager, Run the manager, Restart Unbound]
