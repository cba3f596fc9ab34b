description: The API does not answer though HAProxy has room, so the run fails and changes nothing
extends: healthy.yaml

answers:
  - task: Make a request, since nothing was found
    result: { ok: false, stopped_at: answer }

expect:
  exit: 1
  findings: []
  changed: []
  failed:
    - { task: Check that the API answers, hosts: masters, says: [stops at answer, HAProxy has room] }
