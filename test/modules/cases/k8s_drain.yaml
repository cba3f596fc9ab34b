cluster: true
cases:
  cordons:
    task: { k8s_drain: { name: "{{ node }}", state: cordon } }
    leaves: test "$(kube get node $node -o 'jsonpath={.spec.unschedulable}')" = true
  uncordons:
    given: kube cordon $node
    task: { k8s_drain: { name: "{{ node }}", state: uncordon } }
    leaves: test -z "$(kube get node $node -o 'jsonpath={.spec.unschedulable}')"
  evicts the pods, and keeps a cordon that was there:
    given: kube cordon $node
    task: { k8s_drain: { name: "{{ node }}" } }
    returns: ["'1 Pod(s) deleted' in r.result"]
    leaves: test -z "$(kube get pods --field-selector spec.nodeName=$node -o name)"
    except: { undo: no pod is moved back }
