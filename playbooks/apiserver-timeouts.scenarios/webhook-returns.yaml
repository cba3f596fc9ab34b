description: The webhook is there again after its removal, so the run fails
extends: stale-webhooks.yaml

answers:
  - task: Read the webhooks back
    result: { stale: [{ name: multus.openshift.io }] }

expect:
  exit: 1
  changed:
    - Save each one, in a copy that a rollback leaves
    - Delete each one, unless it has changed since it was judged
  failed:
    - { task: Check that each one is gone, says: multus.openshift.io is still there }
