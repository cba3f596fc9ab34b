description: Nothing is due
hosts:
  masters: [ncn-m001, ncn-m002]
  workers: [ncn-w001]

answers:
  - task: Read kubeadm's certificates, and what the control plane has loaded
    result:
      present: true
      certificates: [{ source: /etc/kubernetes/admin.conf, subject: "CN=kubernetes-admin,O=system:masters", fingerprint: "6A:61" }]
      authorities: ["C9:DE"]
      findings: []
      ending_authorities: []
      obstacles: []
      silent: []
      components:
        etcd: { state: running }
        kube-apiserver: { state: running }
        kube-scheduler: { state: running }
  - task: Read the kubeconfigs of the administrator and the kubelet
    result: { certificates: [], due: [], unreadable: [], skew: 0 }
  - task: Look for CSM
    result: { stat: { exists: true } }
  - task: Read CSM's Secrets that hold etcd's client certificates
    result: { due: [], unreadable: [] }

expect:
  exit: 0
  findings: []
  changed: []
