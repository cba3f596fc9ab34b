cluster: true
cases:
  changes a template, and waits for the new pods:
    task:
      k8s_json_patch:
        { api_version: apps/v1, kind: Deployment, namespace: "{{ ns }}", name: web, wait: true,
          patch: [{ op: replace, path: /spec/template/spec/containers/0/env/0/value, value: new }] }
    returns: [r.result.status.updatedReplicas == 1]
    leaves: kube logs deploy/web | grep -q 'tier new'
