description: Ceph is healthy and cannot spare the host's OSD, so the host stays up
extends: incident.yaml

answers:
  - task: Ask Ceph through the first host that it answers
    result: { ok_to_stop: false, objections: [unsafe to stop osd(s) at this time] }

expect:
  exit: 1
  changed: []
  ran:
    - { task: Ask Ceph through the first host that it answers, args: { stopping: [osd.0] } }
  failed:
    - { task: "Check that Ceph is healthy, and can spare the host's daemons", says: "cannot spare it: unsafe to stop" }
