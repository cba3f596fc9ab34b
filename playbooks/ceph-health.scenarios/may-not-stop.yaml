description: Ceph cannot spare the OSD, so it is left running
extends: incident.yaml
inputs: { settle: 4s }

answers:
  - task: Wait until Ceph says that osd.1 may stop
    result: { ok_to_stop: false, objections: [unsafe to stop osd(s) at this time] }

expect:
  exit: 1
  changed: []
  failed:
    - { task: Check that it may, hosts: ncn-s002, says: [osd.1 is left running, unsafe to stop] }
