description: The raised limit stays after its day, while the connections do not fit under the old one
extends: incident.yaml

expect:
  exit: 0

afterwards:
  - command: expire
    answers:
      - task: Count the connections
        result: { limits: { servers of k8s-api: { held: 250 } } }
    expect:
      exit: 3
      failed:
        - { task: Check that they fit under the old limit, says: "250 connections count against it, and the old limit is 250" }
      rolled_back: []
