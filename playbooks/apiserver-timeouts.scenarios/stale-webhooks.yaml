description: Of two stale webhooks, only the one that is named is saved and removed
extends: healthy.yaml
inputs: { remove_webhooks: [multus.openshift.io, misspelt] }

answers:
  - task: [Try each admission webhook, Try the webhooks again]
    result:
      configurations:
        - &multus { name: multus.openshift.io, kind: ValidatingWebhookConfiguration, state: stale, version: "412", manifest: "{}" }
        - &autoscaler { name: autoscaling.openshift.io, state: stale }
        - { name: gatekeeper, state: trusted }
      stale: [*multus, *autoscaler]
  - task:
      - Read through the balancer, each time on a new connection
      - Save each one, in a copy that a rollback leaves
      - Delete each one, unless it has changed since it was judged
  - task: Read the webhooks back
    result: { stale: [*autoscaler] }

expect:
  exit: 0
  findings: [The webhook multus.openshift.io, The webhook autoscaling.openshift.io]
  changed:
    - task: Save each one, in a copy that a rollback leaves
      command: install -D -m 0600 /dev/stdin /var/lib/removed-webhooks/ValidatingWebhookConfiguration-multus.openshift.io-412.json
    - task: Delete each one, unless it has changed since it was judged
      args: { name: multus.openshift.io, delete_options: { preconditions: { resourceVersion: "412" } } }
  ran:
    - { task: Name those that are not there, says: named misspelt }
    - { task: Name the stale webhooks that stay, says: -e remove_webhooks=autoscaling.openshift.io }

afterwards:
  - command: rollback
    expect:
      exit: 0
      rolled_back: ["Delete each one, unless it has changed since it was judged"]
