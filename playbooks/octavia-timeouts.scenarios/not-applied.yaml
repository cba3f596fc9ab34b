description: The listener is not ACTIVE, so its long timeouts may not be in force
extends: healthy.yaml

answers:
  - task: Ask Octavia's API
    result: { listener_status: PENDING_UPDATE }

expect:
  exit: 1
  changed: []
  failed:
    - { task: Check that Octavia has applied them, says: 7e1b is PENDING_UPDATE }
