cluster: true
cases:
  lists the nodes, and the pods of one:
    task: { k8s_nodes: { pods_of: "{{ node }}" } }
    returns:
      - r.nodes | selectattr('movable') | map(attribute='name') | list == [node]
      - r.nodes | rejectattr('ready') | list == []
