description: A copy that does not work is removed, and is not offered
extends: incident.yaml

answers:
  - task: Prove that it works
    hosts: ncn-m002
    result: { rc: 1, stderr: "error: You must be logged in to the server (Unauthorized)" }

expect:
  exit: 1
  failed: [{ task: Prove that it works, hosts: ncn-m002, says: Unauthorized }]
  ran: [{ task: Say how to use it, hosts: ncn-m001 }]
  rolled_back:
    - { task: Write a kubeconfig that goes straight to an API server, hosts: ncn-m002 }
