description: Every daemon is up and a placement group still lacks a copy, so the run fails
extends: incident.yaml
inputs: { settle: 4s }

answers:
  - task: [Ask Ceph and systemd, Wait until Ceph has recovered]
    result: { settled: false, cluster: { pgs: { unclean: 1, at_risk: 1 }, clean: false } }

expect:
  exit: 1
  failed:
    - { task: "Check that every daemon is up, and no data is at risk", says: with all its copies }
