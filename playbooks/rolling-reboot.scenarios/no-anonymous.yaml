description: The API servers refuse anonymous requests, so each is asked with a login, also after the reboot
extends: healthy.yaml

answers:
  - task: Ask each master's own API server
    result: { failed: true, status: 401 }
  - task: Ask those again with the master's kubeconfig
    result: { good: ["localhost:6443"] }
  - task: Wait for the host's API server, with its kubeconfig
    attempts: [{ failed: true, msg: Forbidden }, { good: [] }, { good: ["localhost:6443"] }]

expect:
  exit: 0
  ran:
    - Reboot the host
    - { task: "Wait for the host's API server, with its kubeconfig", attempts: 3, args: { servers: ["localhost:6443"] } }
  not_ran: [Wait for the host's API server]
