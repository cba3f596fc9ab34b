description: No master can list the nodes, so the run does not say that all is well
extends: healthy.yaml

answers:
  - task: Read the nodes through the first master that answers
    replace: true
    result: { answered: false, cause: "Unable to connect to the server: EOF" }

expect:
  exit: 1
  changed: []
  failed: [{ task: Check that the API answers, says: "mend the API first. ncn-m001: Unable to connect" }]
