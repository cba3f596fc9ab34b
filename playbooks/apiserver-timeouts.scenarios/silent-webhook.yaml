description: A webhook that does not answer fails the run, but the bad server is still drained
extends: incident.yaml
inputs: { ignore_webhooks: [headless] }

answers:
  - task: Try each admission webhook
    result: { configurations: [{ name: gatekeeper, state: "trusted, unreachable" }, { name: headless, state: unreachable }] }

expect:
  exit: 1
  changed: [Drain the server, "Cut its connections, so that its clients move"]
  ran:
    - { task: Name the webhooks that could not be judged, says: gatekeeper did not answer }
    - Read through the balancer, each time on a new connection
