description: Reads through a balancer that the kubeconfig goes round fail, and no single server is to blame
extends: healthy.yaml

answers:
  - task: Read HAProxy's servers
    result: { server: "https://10.0.0.7:6443" }
  - task: Make a request through the balancer, which the kubeconfig goes round
    result: { ok: false, stopped_at: answer }

expect:
  exit: 1
  findings: []
  changed: []
  failed:
    - { task: "Make a request through the balancer, which the kubeconfig goes round", args: { server: "https://10.0.0.7:6443" } }
    - { task: Check that the API answers, says: no single server is bad }
