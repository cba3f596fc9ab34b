description: A containerd that has stopped is started first, since kubelet cannot start without it
extends: containerd-hangs.yaml

answers:
  - task: [Look at the host, Look at the host again]
    hosts: ncn-w001
    result: { units: { containerd: { state: inactive } } }

expect:
  exit: 0
  findings: [containerd is inactive]
  changed: [Restart containerd, Restart kubelet on the new containerd]
