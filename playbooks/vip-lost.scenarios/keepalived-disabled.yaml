description: A keepalived that is disabled on every member is not started
extends: incident.yaml

answers:
  - task: [Read the addresses of keepalived, "Look again, and try the addresses"]
    result: { keepalived: disabled }

expect:
  exit: 1
  findings: []
  changed: []
  failed: [{ task: Check that it can be mended safely, hosts: masters, says: keepalived is disabled }]
