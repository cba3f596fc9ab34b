description: A host to replace that is not in the run is refused
extends: incident.yaml
inputs: { replace: [ncn-m004] }

expect:
  exit: 1
  changed: []
  failed: [{ task: Check that the hosts to replace are in the run, hosts: masters, says: replace names ncn-m004 }]
