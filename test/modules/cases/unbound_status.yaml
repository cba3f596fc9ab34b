cases:
  sees that a host has no Kubernetes:
    task: { unbound_status: {} }
    returns: [not r.present]
