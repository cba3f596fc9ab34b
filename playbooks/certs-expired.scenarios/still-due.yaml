description: One master still serves its old certificate and a Secret stays due, so the run fails and names both
extends: incident.yaml

answers:
  - task: Read kubeadm's certificates, and what the control plane has loaded
    play: Verify
    hosts: ncn-m002
    result: { findings: ["etcd serves a certificate that expires on 2026-03-09, which is not the one on disk"] }
  - task: Read CSM's Secrets that hold etcd's client certificates
    play: Verify CSM's Secrets
    result: { due: [{ is_ca: false, text: old.crt in the Secret kube-system/kube-etcdbackup-etcd expired on 2026-03-01 }] }

expect:
  exit: 1
  failed:
    - { task: "Check that nothing is due any more, on disk or as served", hosts: ncn-m002, says: not the one on disk }
    - { task: Check that nothing in them is due any more, says: old.crt in the Secret }
