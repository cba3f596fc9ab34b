description: containerd is restarted when a restart of kubelet is not enough
extends: incident.yaml

answers:
  - task: Wait for the node
    result: { failed: true, msg: "ncn-w001, after 1m 30s: it is not Ready: container runtime is down" }
  - task: [Restart containerd, Restart kubelet on the new containerd, Wait for the node again]

expect:
  exit: 0
  changed:
    - Restart kubelet
    - { task: Restart containerd, hosts: ncn-w001, command: systemctl reset-failed containerd; systemctl restart containerd }
    - Restart kubelet on the new containerd
  ran: [Wait for the node again, Check that no node is still down]
