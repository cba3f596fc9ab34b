description: No master can list the nodes
extends: healthy.yaml

answers:
  - task: Read the nodes through the first master that answers
    replace: true
    result: { answered: false, cause: connection refused }

expect:
  exit: 1
  changed: []
  failed:
    - { task: Check that the API answers, says: "mend the API first. ncn-m001: connection refused" }
