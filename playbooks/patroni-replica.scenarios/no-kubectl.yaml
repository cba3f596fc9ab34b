description: The masters have Kubernetes and cannot ask it, so the run does not say that there is no Patroni
extends: healthy.yaml

answers:
  - task: Look for kubectl
    result: { usable: false, obstacle: "this host has the kubeconfig /etc/kubernetes/admin.conf, but no client" }

expect:
  exit: 1
  changed: []
  failed:
    - { task: Check that a master can ask Kubernetes, hosts: masters, says: but no client }
  not_ran: [Say that there is no Patroni]
