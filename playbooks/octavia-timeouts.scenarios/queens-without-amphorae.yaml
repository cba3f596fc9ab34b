description: The API of Queens has no timeouts, so the run asks for the amphorae
extends: healthy.yaml

answers:
  - task: Ask Octavia's API
    result: { tunable: false, client: null, member: null, lowest: null }

expect:
  exit: 1
  changed: []
  failed:
    - { task: Check that the timeouts can be read, says: older than Rocky }
