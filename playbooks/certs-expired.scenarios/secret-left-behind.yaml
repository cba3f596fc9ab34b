description: An earlier renewal missed one Secret, so only that changes, and the run says that it found no vmagent
extends: healthy.yaml
flags: { limit: ncn-m001 }

answers:
  - task: Read CSM's Secrets that hold etcd's client certificates
    result: { unreadable: [] }
    attempts:
      - &old
        due:
          - source: sysmgmt-health/etcd-client-cert
            is_ca: false
            text: etcd-client in the Secret sysmgmt-health/etcd-client-cert expired on 2026-03-01
      - *old
      - {}
  - task: [Renew them with kubeadm, Restart the controller manager and the scheduler, Restart etcd, Restart the API server]
    result: { changed: false }
  - task: Look for users' copies of admin.conf
    result: { certificates: [], due: [], unreadable: [] }
  - task: [See whether it shows a certificate that is in date, See whether it listens, Wait until the API server listens, Wait until the whole control plane runs]
    result:
      components:
        etcd: { state: running, serves: true }
        kube-apiserver: { state: running, serves: true, address: "10.252.1.21:6443" }
  - task: [Wait until it has a quorum, Wait until every member serves]
    result: { healthy: true, no_quorum: null }
  - task: [See whether it answers a read, Wait until it answers a read, Wait until the API answers at the address in admin.conf]
    result: { ok: true }
  - task: Read the new certificate and key for sysmgmt-health/etcd-client-cert
    attempts: [{ content: Y3J0 }, { content: a2V5 }]
  - task: Put them in etcd-client-cert
  - task: Look for vmagent, which reads etcd's metrics with it
    result: { resources: [] }

expect:
  exit: 0
  findings: [sysmgmt-health/etcd-client-cert expired on 2026-03-01]
  changed: [Put them in etcd-client-cert]
  ran:
    - task: Read the new certificate and key for sysmgmt-health/etcd-client-cert
      args: [{ src: /etc/kubernetes/pki/apiserver-etcd-client.crt }, { src: /etc/kubernetes/pki/apiserver-etcd-client.key }]
    - { task: Say what else may have the old certificate, says: There is no vmagent }
