description: Another master does not serve the API, so no pod is touched
extends: incident.yaml

answers:
  - task: Ask the API server on master-2
    result: { failed: true, status: -1, msg: Connection refused }

expect:
  exit: 1
  changed: []
  failed:
    - task: Check that they serve the API
      hosts: master-0
      says: ["1, of the 2 needed", "master-2: Connection refused", -e others=1]
