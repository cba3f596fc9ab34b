description: ceph hangs, so the failed monitor is started first, and the rest is judged once it has a quorum
extends: healthy.yaml

answers:
  - task: Ask Ceph and systemd
    attempts: [&hangs { cluster: null, hangs: true, problem: ceph gave no answer in 20s, settled: false }, *hangs, {}]
  - task: Ask Ceph and systemd
    hosts: ncn-s001
    attempts:
      - &failed
        units: [{ name: mon.a, unit: ceph-mon@a.service, fsid: null, state: failed, result: signal, run: c9d0, age: 900, hold: null }]
      - *failed
      - {}
  - task: Start mon.a
    result: { run: 9a95 }
  - task: [Wait for a quorum, Wait until Ceph has recovered]
    result: { hangs: false, settled: true, cluster: { up: [mon.a, osd.1] } }
  - task: [Check that it gets through its start, Check that no daemon has died again]

expect:
  exit: 0
  findings: [{ hosts: ncn-s001, says: "mon.a on ncn-s001 has failed (signal), and ceph hangs" }]
  changed:
    - { task: Start mon.a, hosts: ncn-s001, args: { from: failed } }
  ran:
    - { task: Wait for a quorum, hosts: ncn-s001 }
    - Check that the monitors have one
    - Check that every daemon is up, and no data is at risk
