cases:
  starts a failed monitor when there is no quorum:
    task:
      ceph_triage:
        hosts:
          - { host: s1, hostname: s1, present: true, fsid: null, read_only: false, cluster: null, hangs: true,
              problem: ceph gave no answer in 20s, monitor_state: null, crashes: [],
              units: [{ name: mon.a, unit: ceph-mon@a.service, fsid: null, state: failed, result: signal, run: "", age: 9, hold: null }] }
    returns: [not r.quorum, "r.restart[0].name == 'mon.a'"]
