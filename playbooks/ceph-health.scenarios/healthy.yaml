description: Every daemon is up, and a code that no restart mends is only named
hosts:
  storage: [ncn-s001, ncn-s002]

answers:
  - task: Ask Ceph and systemd
    result:
      present: true
      fsid: 5e1f7c3a
      read_only: false
      problem: null
      hangs: false
      monitor_state: null
      crashes: []
      settled: true
      cluster:
        fsid: 5e1f7c3a
        health: HEALTH_WARN
        checks: [{ code: OSD_NEARFULL, severity: HEALTH_WARN, message: 1 nearfull osd(s), details: [], muted: false }]
        flags: []
        daemons:
          - { name: mon.a, host: ncn-s001, up: true, marks: [] }
          - { name: osd.1, host: ncn-s002, up: true, marks: [] }
        up: [mon.a, osd.1]
        pgs: { known: true, total: 5, unclean: 0, at_risk: 0 }
        clean: true
  - task: Ask Ceph and systemd
    hosts: ncn-s001
    result:
      host: ncn-s001
      hostname: ncn-s001
      units: [{ name: mon.a, unit: ceph-mon@a.service, fsid: null, state: running, result: success, run: c9d0, age: 900, hold: null }]
  - task: Ask Ceph and systemd
    hosts: ncn-s002
    result:
      host: ncn-s002
      hostname: ncn-s002
      units: [{ name: osd.1, unit: ceph-osd@1.service, fsid: null, state: running, result: success, run: 5a62, age: 900, hold: null }]

expect:
  exit: 0
  findings: []
  changed: []
  ran:
    - { task: Say what this playbook does not fix, says: "Not fixed here: OSD_NEARFULL" }
