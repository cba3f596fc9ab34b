description: The OSD runs and does not come up, so noout gets its earlier value and no crash is archived
extends: incident.yaml
inputs: { settle: 4s }

answers:
  - task: Wait until Ceph counts it as up
    result: { cluster: { up: [mon.a] } }

expect:
  exit: 1
  changed: [Keep Ceph from moving its data meanwhile, Start osd.1, Give noout its earlier value]
  failed:
    - { task: Check that it came up, hosts: ncn-s002, says: "osd.1 runs, but Ceph does not count it as up" }
