description: Only the authority is due, which kubeadm does not renew
extends: healthy.yaml

answers:
  - task: Read kubeadm's certificates, and what the control plane has loaded
    result: { ending_authorities: [the authority /etc/kubernetes/pki/ca.crt expires on 2026-03-09] }

expect:
  exit: 1
  changed: []
  failed:
    - { task: "Check that nothing else is wrong, which this cannot mend", hosts: masters, says: ca.crt expires on 2026-03-09 }
