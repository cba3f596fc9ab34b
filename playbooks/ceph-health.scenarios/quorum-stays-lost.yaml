description: The monitor runs again and ceph still hangs, so the run stops
extends: no-quorum.yaml
inputs: { settle: 30s }

answers:
  - task: [Ask Ceph and systemd, Wait for a quorum]
    result: { cluster: null, hangs: true, problem: ceph gave no answer in 20s, settled: false }

expect:
  exit: 1
  changed: [Start mon.a]
  ran:
    - { task: Wait for a quorum, attempts: 2 }
  failed:
    - { task: Check that the monitors have one, says: as when the monitors have no quorum }
