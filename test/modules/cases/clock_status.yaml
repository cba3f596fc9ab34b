packages: [chrony]
cases:
  sees that chrony is not in use:
    task: { clock_status: {} }
    returns: ["r.state == 'unused'", "r.lead[0] <= 0.01 and r.lead[1] >= -0.01"]
