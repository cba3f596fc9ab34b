description: The credentials see no listener, which rules nothing out
extends: healthy.yaml

answers:
  - task: Ask Octavia's API
    replace: true
    result: { listed: 0, found: false }

expect:
  exit: 1
  changed: []
  failed:
    - { task: Check that the right place was asked, says: The credentials see no listener at all }
