cluster: true
cases:
  reads a workload's pod:
    task: { k8s_log: { api_version: apps/v1, kind: Deployment, namespace: "{{ ns }}", name: web } }
    returns: ["r.log is match('mode old, tier old')", "r.pod is match('web-')"]
