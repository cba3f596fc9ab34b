description: A node that is only silent keeps its pods, also under --force
extends: incident.yaml
inputs: { bmc_password: "" }
flags: { force: true }

expect:
  exit: 1
  changed: []
  not_ran: [Ask the BMCs]
  failed: [{ task: Check that they are proven off, says: [may only be cut off, -e powered_off=ncn-w002] }]
