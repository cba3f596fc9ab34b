description: The API does not answer through the balancer, so no fix could be proved and none is made
extends: incident.yaml

answers:
  - task: Check that the API answers through the balancer
    result: { failed: true, msg: Connection refused }

expect:
  exit: 1
  changed: []
  failed:
    - Check that the API answers through the balancer
    - { task: "Stop, since the fix could not be proved", says: "at 172.30.0.1:6443 from localhost (Connection refused)" }
