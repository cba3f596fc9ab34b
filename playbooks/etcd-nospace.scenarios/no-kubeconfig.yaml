description: The masters have Kubernetes and cannot ask it, so the services' clusters are not ruled out
extends: healthy.yaml

answers:
  - task: Look for kubectl
    result: { usable: false, obstacle: "cannot read /etc/kubernetes/admin.conf: permission denied; it needs -b" }

expect:
  exit: 1
  findings: []
  changed: []
  failed:
    - { task: Check that the pods could be listed, hosts: masters, says: it needs -b }
