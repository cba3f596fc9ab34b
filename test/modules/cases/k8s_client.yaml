cases:
  tells that the host has no Kubernetes:
    task: { k8s_client: }
    returns: [not r.usable, r.obstacle is none]
  finds the kubeconfig and the client:
    given: touch config kubectl; chmod +x kubectl
    task: { k8s_client: { kubeconfig: /case/config, kubectl: /case/kubectl } }
    returns: [r.usable, r.obstacle is none]
  says what is missing:
    given: touch config
    task: { k8s_client: { kubeconfig: /case/config } }
    returns: [not r.usable, "'no client' in r.obstacle"]
