description: Each master gets a kubeconfig that prefers its own API server, and a rollback removes it
hosts:
  masters:
    hosts:
      ncn-m001: { ansible_host: 10.252.1.21 }
      ncn-m002:

answers:
  - task: Read the API's address from the kubeconfig
    result: { present: true, kubeconfig: /etc/kubernetes/admin.conf, server: "https://10.252.1.2:6442" }
  - task: [Write a kubeconfig that goes straight to an API server, Prove that it works]

expect:
  exit: 0
  changed:
    - task: Write a kubeconfig that goes straight to an API server
      hosts: ncn-m001
      args: { src: /etc/kubernetes/admin.conf, dest: /root/admin-direct.conf, hosts: "10.252.1.21,10.252.1.21,ncn-m002" }
    - task: Write a kubeconfig that goes straight to an API server
      hosts: ncn-m002
      args: { hosts: "ncn-m002,10.252.1.21,ncn-m002" }
  ran:
    - task: Prove that it works
      hosts: masters
      command: kubectl --kubeconfig /root/admin-direct.conf --request-timeout 20s get --raw '/api/v1/nodes?limit=1'
    - { task: Say how to use it, hosts: masters, says: export KUBECONFIG=/root/admin-direct.conf }

afterwards:
  - command: rollback
    expect:
      exit: 0
      rolled_back:
        - { task: Write a kubeconfig that goes straight to an API server, hosts: masters }
