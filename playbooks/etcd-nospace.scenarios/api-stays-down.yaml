description: The etcd of Kubernetes is repaired without the API, and the run then says that the pods are still unseen
extends: incident.yaml

answers:
  - task: Glance at the services' clusters
    result: { clusters: [], unlisted: "Unable to connect to the server: EOF" }

expect:
  exit: 1
  ran: [Disarm the alarm, Check that the alarm stays away]
  failed:
    - { task: Check that the pods could be listed this time, says: [takes writes again, Unable to connect, runbook resume] }
