description: A copy that is already right stays, and is still proven
extends: incident.yaml

answers:
  - task: Write a kubeconfig that goes straight to an API server
    result: { changed: false }

expect:
  exit: 0
  findings: []
  changed: []
  ran: [{ task: Prove that it works, hosts: masters }]
