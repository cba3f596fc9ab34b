description: The API does not answer and no HAProxy is found, so the run does not say that it has room
extends: api-down.yaml

answers:
  - task: Read HAProxy's limits and counters
    replace: true
    result: { found: false, has_address: false, doubt: null, full: [], full_of_api: [], limits: {} }

expect:
  exit: 1
  changed: []
  failed:
    - { task: Check that the API answers, hosts: masters, says: put it in the group balancers }
