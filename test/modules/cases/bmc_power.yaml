cases:
  knows nothing without ipmitool:
    task: { bmc_power: { name: localhost, password: unused } }
    returns: ["r.state == 'unknown'", "r.cause == 'this host has no ipmitool'"]
