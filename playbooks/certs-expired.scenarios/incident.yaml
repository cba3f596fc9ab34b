description: Everything is renewed and handed out, and the master that is down is restarted before the one that works
extends: healthy.yaml

answers:
  # Each look is made in detect, before the renewal, and in Verify.
  - task: &plane Read kubeadm's certificates, and what the control plane has loaded
    hosts: ncn-m001
    result: { components: { kube-apiserver: { address: "10.252.1.21:6443" } } }
    attempts: [&expired { findings: [/etc/kubernetes/pki/apiserver.crt and 9 more expired on 2026-03-01] }, *expired, {}]
  - task: *plane
    hosts: ncn-m002
    result: { components: { kube-apiserver: { address: "10.252.1.22:6443" } } }
    attempts: [&ending { findings: [/etc/kubernetes/pki/apiserver.crt and 9 more expire on 2026-03-09] }, *ending, {}]
  - task: Read the kubeconfigs of the administrator and the kubelet
    hosts: ncn-w001
    result:
      certificates:
        - &admin
          { kind: client, in_use: true, signed_by: "C9:DE", source: /root/.kube/config, subject: "CN=kubernetes-admin,O=system:masters" }
        - &kubelet
          { kind: client, in_use: true, signed_by: "C9:DE", source: /etc/kubernetes/kubelet.conf, subject: "CN=system:node:ncn-w001,O=system:nodes" }
    attempts:
      - &old
        due:
          - { <<: *admin, state: expired, text: /root/.kube/config expired on 2026-03-01 }
          - { <<: *kubelet, state: expired, text: /etc/kubernetes/kubelet.conf expired on 2026-03-01 }
      - *old
      - {}

  - task: Have kubeadm sign a certificate for this node
    result: { stdout: a new kubelet.conf }
  - task: Wait until it stays up
    result: { stdout: active }
  - task: Look for users' copies of admin.conf
    result: { certificates: [], due: [], unreadable: [] }
  - task: Look for users' copies of admin.conf
    hosts: ncn-m001
    result:
      certificates: &users
        - { kind: client, signed_by: "C9:DE", fingerprint: "6A:61", source: /home/ann/.kube/config }
        - { kind: client, signed_by: "C9:DE", fingerprint: "0B:17", source: /home/bob/.kube/config, text: /home/bob/.kube/config expired on 2026-02-01 }
      due: *users
  - task: Fetch the new admin.conf
    result: { content: YSBuZXcgYWRtaW4uY29uZg== }

  - task: [See whether it shows a certificate that is in date, See whether it listens, Wait until the API server listens, Wait until the whole control plane runs]
    result:
      components:
        etcd: { state: running, serves: true }
        kube-apiserver: { state: running, serves: true, address: "10.252.1.21:6443" }
  - task: [See whether it listens, Wait until the API server listens]
    hosts: ncn-m002
    result: { components: { kube-apiserver: { address: "10.252.1.22:6443" } } }
  - task: [See whether it shows a certificate that is in date, See whether it listens]
    hosts: ncn-m001
    result: { components: { etcd: { serves: false }, kube-apiserver: { serves: false } } }
  - task: See whether it serves all the same, at another address
    result: { own: { healthy: false } }
  - task: [Wait until it has a quorum, Wait until every member serves]
    result: { healthy: true, no_quorum: null }
  - task:
      - See whether it answers a read
      - Wait until it answers a read
      - Wait until the API answers at the address in admin.conf
      - Read from the API with each of these kubeconfigs
    result: { ok: true, cause: "" }

  - task: Read CSM's Secrets that hold etcd's client certificates
    play: Renew CSM's Secrets
    result:
      due:
        - { source: kube-system/kube-etcdbackup-etcd, is_ca: false }
        - { source: sysmgmt-health/etcd-client-cert, is_ca: false }
  - task: &pairs
      - Read the new certificate and key for kube-system/kube-etcdbackup-etcd
      - Read the new certificate and key for sysmgmt-health/etcd-client-cert
    item: crt
    result: { content: Y3J0 }
  - { task: *pairs, item: key, result: { content: a2V5 } }
  - task: Look for vmagent, which reads etcd's metrics with it
    result: { resources: [{ metadata: { name: grafana } }, { metadata: { name: vmagent-vms } }] }

  - task:
      - Renew them with kubeadm
      - Give it to the kubelet
      - Restart the kubelet, which a rollback leaves running
      - Put its certificate in the administrator's copies
      - Put it in the users' copies of the very certificate that was renewed
      - Restart etcd, which is down
      - Restart the API server
      - Restart the controller manager and the scheduler
      - Put them in kube-etcdbackup-etcd
      - Put them in etcd-client-cert
      - Restart vmagent, which a rollback leaves running
      - Wait for its new pods
      - Restart etcd
  # What has been restarted since the renewal is left alone.
  - { task: Restart etcd, hosts: ncn-m001, result: { changed: false } }
  - { task: Restart the API server, hosts: ncn-m001, attempts: [{}, { changed: false }] }

expect:
  exit: 0
  findings:
    - { hosts: ncn-m001, says: expired on 2026-03-01 }
    - { hosts: ncn-m002, says: expire on 2026-03-09 }
    - { hosts: ncn-w001, says: [/root/.kube/config expired, kubelet.conf expired] }
  changed:
    - { task: Renew them with kubeadm, hosts: masters }
    - { task: Give it to the kubelet, hosts: ncn-w001, args: { paths: [/etc/kubernetes/kubelet.conf], source: a new kubelet.conf } }
    - { task: "Restart the kubelet, which a rollback leaves running", hosts: ncn-w001 }
    - { task: Put its certificate in the administrator's copies, hosts: ncn-w001, args: { paths: [/root/.kube/config], source: a new admin.conf } }
    - task: Put it in the users' copies of the very certificate that was renewed
      hosts: ncn-m001
      args: { paths: [/home/ann/.kube/config] }
    - { task: "Restart etcd, which is down", hosts: ncn-m001 }
    - { task: Restart the API server, hosts: ncn-m001, play: Restart the API servers that are down }
    - { task: Restart the controller manager and the scheduler, hosts: masters, args: { name: kube-scheduler } }
    - { task: Put them in kube-etcdbackup-etcd, args: { definition: { data: { tls.crt: Y3J0, tls.key: a2V5 } } } }
    - { task: Put them in etcd-client-cert, args: { definition: { data: { etcd-client: Y3J0, etcd-client-key: a2V5 } } } }
    - task: Restart vmagent, which a rollback leaves running
      command: kubectl --request-timeout 30s --namespace sysmgmt-health rollout restart deployment/vmagent-vms
    - { task: Restart etcd, hosts: ncn-m002 }
    - { task: Restart the API server, hosts: ncn-m002, args: { others: ["10.252.1.21:6443", "ncn-m001:6443"] } }
  ran:
    - { task: Name the users' kubeconfigs that are left alone, hosts: ncn-m001, says: /home/bob/.kube/config }
    - task: Read from the API with each of these kubeconfigs
      hosts: ncn-w001
      args: [{ kubeconfig: /root/.kube/config }, { kubeconfig: /etc/kubernetes/kubelet.conf }]

afterwards:
  - command: rollback
    expect:
      exit: 0
      rolled_back:
        - Put them in etcd-client-cert
        - Put them in kube-etcdbackup-etcd
        - Put it in the users' copies of the very certificate that was renewed
        - Put its certificate in the administrator's copies
        - Give it to the kubelet
        - { task: Renew them with kubeadm, hosts: masters }
        - Restart etcd, which is down
        - { task: Restart the API server, hosts: ncn-m001 }
        - { task: Restart the controller manager and the scheduler, hosts: masters }
        - Restart etcd
        - { task: Restart the API server, hosts: ncn-m002 }
