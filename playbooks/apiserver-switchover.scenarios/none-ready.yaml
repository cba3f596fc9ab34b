description: No API server is ready, so no clients are led away and no server is stopped
extends: incident.yaml

answers:
  - task: [Read the routes of the virtual IP, "Read the routes again, since the state may have changed", Wait for the rules to follow]
    result: { active: true, outside: true, local: true, down: false, ready: false }
  - task: Look at the other masters
    result: { ready: false }

expect:
  exit: 1
  changed: []
  failed:
    - { task: Check that they can all take its clients, hosts: master-0, says: "Not ready for clients of the virtual IP: master-1" }
