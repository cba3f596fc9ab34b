description: Nothing would start the pod again, so it stays
extends: incident.yaml

answers:
  - task: Check that kubelet runs
    result: { rc: 1, stderr: "kubelet is failed, so nothing would start the pod again. Repair kubelet first." }

expect:
  exit: 1
  changed: []
  failed:
    - { task: Check that kubelet runs, hosts: master-0 }
