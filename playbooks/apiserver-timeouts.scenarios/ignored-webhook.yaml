description: A webhook that does not answer can be left out by name
extends: healthy.yaml
inputs: { ignore_webhooks: [headless] }

answers:
  - task: Try each admission webhook
    result: { configurations: [{ name: headless, state: unreachable }] }

expect:
  exit: 0
  changed: []
  not_ran: [Name the webhooks that could not be judged]
