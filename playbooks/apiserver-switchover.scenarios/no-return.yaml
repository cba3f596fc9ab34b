description: The API server does not come back, so the downfile stays until a rollback
extends: incident.yaml
inputs: { start_timeout: 2s }

answers:
  - task: Wait for it to be ready
    result: { ready: false }

expect:
  exit: 1
  failed:
    - { task: Wait for it to be ready, hosts: master-1, attempts: 3 }
  not_ran: [Remove the downfile]
  rolled_back: []

afterwards:
  - command: rollback
    expect:
      exit: 0
      rolled_back:
        - { task: Lead clients away from an API server that is not ready, hosts: master-1 }
        - { task: Remove a forgotten downfile, hosts: master-0 }
