cluster: true
cases:
  lists by label, and waits:
    task: { k8s_info: { kind: Pod, namespace: "{{ ns }}", label_selectors: [app=web], wait: true } }
    returns: ["r.resources | map(attribute='spec.nodeName') | list == [node]", r is not changed]
