description: A webhook that is named and not stale is not removed
extends: stale-webhooks.yaml
inputs: { remove_webhooks: [gatekeeper] }

expect:
  exit: 1
  changed: []
  failed:
    - { task: Check that each named webhook is stale, says: gatekeeper is trusted }
