cluster: true
cases:
  replaces the pods:
    given: kube get pods -l app=web -o name > pod
    task: { k8s_restart: { namespace: "{{ ns }}", name: web } }
    returns: [r.result.status.readyReplicas == 1]
    leaves: test -z "$(kube get --ignore-not-found "$(cat pod)")"
    except: { second_plan: every run of the task is a new restart }
