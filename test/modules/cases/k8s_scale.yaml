cluster: true
cases:
  adds a pod:
    task: { k8s_scale: { api_version: apps/v1, kind: Deployment, namespace: "{{ ns }}", name: web, replicas: 2, wait_timeout: 60 } }
    returns: [r.result.status.readyReplicas == 2]
    leaves: test "$(kube get pods -l app=web -o 'jsonpath={..phase}')" = 'Running Running'
  ends all pods:
    task:
      k8s_scale:
        { api_version: apps/v1, kind: Deployment, namespace: "{{ ns }}", label_selectors: [app=web], replicas: 0, wait_timeout: 60 }
    leaves: test -z "$(kube get pods -l app=web -o name)"
