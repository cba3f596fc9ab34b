description: A hung OSD is restarted under noout, and then a monitor's crash is archived
extends: healthy.yaml

answers:
  - task: Ask Ceph and systemd
    attempts:
      - &hung
        settled: false
        crashes: &crashes [{ id: "2026-03-02T05:06:23Z_1dd9", daemon: mon.a, host: ncn-s001, cause: a signal or an exception }]
        cluster:
          checks:
            - { code: OSD_DOWN, severity: HEALTH_WARN, message: 1 osds down, details: [], muted: false }
            - &crashed { code: RECENT_CRASH, severity: HEALTH_WARN, message: 1 daemons have recently crashed, details: [], muted: false }
          daemons:
            - { name: mon.a, host: ncn-s001, up: true, marks: [] }
            - { name: osd.1, host: ncn-s002, up: false, marks: [] }
          up: [mon.a]
      - *hung
      - { crashes: *crashes, cluster: { checks: [*crashed] } }
      - {}
  - task: Wait until Ceph says that osd.1 may stop
    result: { ok_to_stop: true, objections: [], cluster: {} }
  - task: Keep Ceph from moving its data meanwhile
    result: { before: unset }
  - task: Start osd.1
    result: { run: 7f78 }
  - task: Wait until Ceph counts it as up
    result: { hangs: false, read_only: false }
    attempts: [{ cluster: { up: [mon.a] } }, { cluster: { up: [mon.a, osd.1] } }]
  - task: [Wait until Ceph has recovered, Wait until the monitors have heard of that]
    result: { settled: true, hangs: false, crashes: [], cluster: { checks: [] } }
  - task:
      - Check that it gets through its start
      - Check that it stays up
      - Send it a request
      - Give noout its earlier value
      - Check that no daemon has died again
      - Save and archive the crashes

expect:
  exit: 0
  findings:
    - { hosts: ncn-s002, says: "osd.1 on ncn-s002 runs, but Ceph does not count it as up" }
    - { hosts: ncn-s001, says: new crash reports of mon.a }
  changed:
    - { task: Keep Ceph from moving its data meanwhile, hosts: ncn-s002, args: { name: noout } }
    - { task: Start osd.1, hosts: ncn-s002, args: { name: osd.1, from: running } }
    - { task: Give noout its earlier value, args: { name: noout, state: unset } }
    - { task: Save and archive the crashes, hosts: ncn-s001, args: { ids: ["2026-03-02T05:06:23Z_1dd9"] } }
  ran:
    - { task: Wait until Ceph counts it as up, attempts: 2 }
    - { task: Send it a request, command: timeout 80 ceph tell osd.1 version }
    - { task: Check that no daemon has died again, hosts: ncn-s002, args: { name: osd.1, run: 7f78 } }
    - Check that every daemon is up, and no data is at risk
