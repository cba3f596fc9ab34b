description: The API stops listing the pods after the check, so the run does not say that their cluster is mended
extends: service-full.yaml

answers:
  - task: Glance at the services' clusters
    play: Shrink the services' clusters that are full
    result: { clusters: [], unlisted: "Unable to connect to the server: EOF" }

expect:
  exit: 1
  changed: []
  failed:
    - { task: Check that the clusters that were full were seen again, says: "cannot be looked at now: Unable to connect" }
