description: A host to keep that is not in the run is refused
extends: two-holders.yaml
inputs: { keep: [ncn-m003] }

expect:
  exit: 1
  changed: []
  failed: [{ task: Check that the hosts to keep are known, says: ncn-m003 is not in this run }]
