description: A master lacks its authority's key and a worker's clock is wrong, so no host is renewed
extends: incident.yaml

answers:
  - task: Read kubeadm's certificates, and what the control plane has loaded
    hosts: ncn-m002
    result: { obstacles: [/etc/kubernetes/pki/ca.key is missing. Copy it from another master] }
  - task: Read the kubeconfigs of the administrator and the kubelet
    hosts: ncn-w001
    result: { skew: -600 }

expect:
  exit: 1
  findings: []
  changed: []
  failed:
    - task: Check the clocks, the authorities and their keys
      hosts: all
      says: ["ncn-m002: /etc/kubernetes/pki/ca.key is missing", There is more on ncn-w001]
