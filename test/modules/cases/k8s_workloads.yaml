cluster: true
cases:
  leaves out a workload that has its pods:
    task: { k8s_workloads: {} }
    returns: ["'Deployment ' ~ ns ~ '/web' not in r.lacking"]
