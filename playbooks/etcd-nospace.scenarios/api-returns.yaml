description: The API comes back a while after its etcd is repaired, and the pods are then looked at
extends: incident.yaml

answers:
  - task: Glance at the services' clusters
    result: &down { clusters: [], unlisted: "Unable to connect to the server: EOF" }
  - task: Glance at the services' clusters
    play: Shrink the services' clusters that are full
    attempts: [*down, *down, { clusters: [], unlisted: null }]

expect:
  exit: 0
  ran:
    - Disarm the alarm
    - { task: Glance at the services' clusters, play: Shrink the services' clusters that are full, attempts: 3 }
