description: kubeadm did not lay this cluster out, and --force changes nothing
extends: healthy.yaml
flags: { force: true }

answers:
  - task: Read kubeadm's certificates, and what the control plane has loaded
    result: { present: false, certificates: [], authorities: [], silent: [] }

expect:
  exit: 1
  changed: []
  ran: [Say that there is no such cluster]
  failed:
    - { task: Check that there is one, hosts: all, says: No master in the run has kubeadm's certificates }
