description: The kubelet's certificate is not a node's, so none is signed for it, and the masters are still mended
extends: incident.yaml

answers:
  - task: Read the kubeconfigs of the administrator and the kubelet
    hosts: ncn-w001
    result:
      due:
        - kind: client
          in_use: true
          signed_by: "C9:DE"
          source: /etc/kubernetes/kubelet.conf
          subject: CN=kubelet
          state: expired
          text: /etc/kubernetes/kubelet.conf expired on 2026-03-01

expect:
  exit: 1
  failed:
    - { task: Check that the kubelet's certificate is a node's, hosts: ncn-w001, says: "is for CN=kubelet, which is no node" }
    - { task: "Check that nothing is due any more, on disk or as served", hosts: ncn-w001, says: kubelet.conf expired }
  ran:
    - { task: Restart the API server, hosts: masters }
  not_ran: [Have kubeadm sign a certificate for this node, Give it to the kubelet]
