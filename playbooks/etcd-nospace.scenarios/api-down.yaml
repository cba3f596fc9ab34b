description: The hosts' etcd has room and the API is down, so the run does not say that there is nothing to fix
extends: healthy.yaml

answers:
  - task: Glance at the services' clusters
    result: { clusters: [], unlisted: "Unable to connect to the server: EOF" }

expect:
  exit: 1
  findings: []
  changed: []
  ran: [{ task: Glance at the services' clusters, attempts: 1 }]
  failed:
    - { task: Check that the pods could be listed, hosts: ncn-m001, says: [Unable to connect, in_pods=false] }
