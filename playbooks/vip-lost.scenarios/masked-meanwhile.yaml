description: A keepalived that is masked between the check and the fix stops the fix
extends: incident.yaml

answers:
  - task: [Read the addresses of keepalived, "Look again, and try the addresses"]
    play: Bring back one holder
    result: { keepalived: masked }

expect:
  exit: 1
  findings: [No host holds 10.252.1.2]
  changed: []
  failed: [{ task: Check that it can be mended safely, play: Bring back one holder, says: keepalived is masked }]
