description: The first new pod has no frontend, so the next master is left alone
extends: incident.yaml

answers:
  - task: Read HAProxy's port
    result: { stdout: "" }

expect:
  exit: 1
  changed:
    - { task: "Remove the pod, so that kubelet makes one with a fresh resolv.conf", hosts: master-0 }
  failed:
    - { task: Check that it has one, hosts: master-0, says: has no frontend }
