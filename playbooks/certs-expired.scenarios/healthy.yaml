description: Nothing is due, and the run names what it could not look at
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
  - task: Read kubeadm's certificates, and what the control plane has loaded
    hosts: ncn-m002
    play: Look at the certificates
    result: { silent: ["etcd at 10.252.1.22:2379 does not end a handshake"] }
  - task: Read the kubeconfigs of the administrator and the kubelet
    result: { certificates: [], due: [], unreadable: [], skew: 0 }
  - task: Look for CSM
    result: { stat: { exists: true } }
  - task: Read CSM's Secrets that hold etcd's client certificates
    result: { due: [], unreadable: [] }
  - task: Read CSM's Secrets that hold etcd's client certificates
    play: Look at CSM's Secrets
    result: { unreadable: ["the Secret sysmgmt-health/etcd-client-cert could not be read: Forbidden"] }

expect:
  exit: 0
  findings: []
  changed: []
  ran:
    - { task: Say which servers could not be asked, hosts: ncn-m002, says: so only its files were looked at }
    - { task: Say that they could not be read, says: Forbidden }
