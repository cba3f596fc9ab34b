description: Under --force the other master fails during the waits, so the downfile is taken back and the server stays
extends: incident.yaml
flags: { force: true }

answers:
  - task: [Read the routes of the virtual IP, "Read the routes again, since the state may have changed", Wait for the rules to follow]
    result: { active: true, outside: true, local: true, down: false, ready: true }
  - task: [Create the downfile, Take the downfile back]
    result: { changed: true }
  - task: Wait for the local rule to go, and the outside rule to stay
    result: { outside: true, local: false }
  - task: See whether the API server should be running
    result: { health: ready }
  - task: Look at the other masters again
    result: { ready: false }

expect:
  exit: 1
  findings: []
  changed:
    - { task: Create the downfile, hosts: master-0 }
    - { task: Take the downfile back, hosts: master-0, args: { path: /run/cloud-routes/10.0.0.2.down, state: absent } }
  failed:
    - { task: Check that they still can, hosts: master-0, says: "Not ready for clients of the virtual IP: master-1" }
    - { task: Stop before the restart, says: 'not restarted, since "Check that they still can" failed' }
