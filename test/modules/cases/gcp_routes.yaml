cases:
  sees that a host has no routes service:
    task: { gcp_routes: {} }
    returns: ["not r.installed"]
