cluster: true
cases:
  tells that no etcd runs in a pod:
    task: { etcd_pods: }
    returns: ["r.clusters == []", r.unlisted is none]
