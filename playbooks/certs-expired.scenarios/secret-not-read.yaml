description: One Secret cannot be read, so the other is renewed and the run then fails
extends: secret-left-behind.yaml

answers:
  - task: Read CSM's Secrets that hold etcd's client certificates
    result: { unreadable: ["the Secret kube-system/kube-etcdbackup-etcd could not be read: Forbidden"] }

expect:
  exit: 1
  changed: [Put them in etcd-client-cert]
  failed: [{ task: Read CSM's Secrets that hold etcd's client certificates, play: Verify CSM's Secrets }]
