description: A BMC that says that the node has power outweighs the operator's word
extends: incident.yaml
inputs: { powered_off: [ncn-w002], bmcs: [ncn-w002=10.254.1.9] }

answers:
  - { task: Ask the BMCs, result: { state: "on" } }

expect:
  exit: 1
  changed: []
  ran: [{ task: Ask the BMCs, args: { name: 10.254.1.9 } }]
  failed: [{ task: Check that they are proven off, says: its BMC says that it has power }]
