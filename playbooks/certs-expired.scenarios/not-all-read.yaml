description: Nothing is due in what could be read, so the run names the rest and fails
extends: healthy.yaml

answers:
  - task: Read kubeadm's certificates, and what the control plane has loaded
    hosts: ncn-m002
    play: Look at the certificates
    result: { silent: ["etcd at 10.252.1.22:2379 does not end a handshake"] }
  - task: Read CSM's Secrets that hold etcd's client certificates
    play: Look at CSM's Secrets
    result: { unreadable: ["the Secret sysmgmt-health/etcd-client-cert could not be read: Forbidden"] }

expect:
  exit: 1
  findings: []
  changed: []
  ran:
    - { task: Say which servers could not be asked, hosts: ncn-m002, says: so only its files were looked at }
    - { task: Say that they could not be read, says: Forbidden }
