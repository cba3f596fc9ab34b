description: The bypass comes first, and a master where it does not work still gets the fix
extends: incident.yaml
inputs: { bypass: true }

answers:
  - task: [Write a kubeconfig that goes straight to an API server, Prove that it works]
  - task: Write a kubeconfig that goes straight to an API server
    hosts: ncn-m002
    result: { failed: true, msg: no API server answers directly }

expect:
  exit: 0
  failed:
    - { task: Write a kubeconfig that goes straight to an API server, hosts: ncn-m002 }
  ran:
    - { task: Say how to use it, hosts: ncn-m001, says: export KUBECONFIG=/root/admin-direct.conf }
    - { task: Go on without the bypass, hosts: ncn-m002 }
    - { task: Reload HAProxy, hosts: masters }

afterwards:
  - command: rollback
    expect:
      exit: 0
      rolled_back:
        - { task: Raise maxconn in HAProxy's configuration, hosts: masters }
        - { task: Write a kubeconfig that goes straight to an API server, hosts: ncn-m001 }
        - { task: Reload HAProxy, hosts: masters }
