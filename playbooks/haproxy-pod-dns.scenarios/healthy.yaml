description: Each pod resolves the API's name, and a master with no such pod is passed over
hosts:
  masters: [master-0, master-1, master-2]

answers:
  - task: Look for the pod's manifest
    result: { stat: { exists: true } }
  - task: Look for the pod's manifest
    hosts: master-2
    result: { stat: { exists: false } }
  - task: Read the API's name from the monitor's kubeconfig
    result: { host: api-int.ocp.example.com }
  - task: Read the pod's manifest
    # metadata: { namespace: openshift-kni-infra }
    result: { content: bWV0YWRhdGE6IHsgbmFtZXNwYWNlOiBvcGVuc2hpZnQta25pLWluZnJhIH0K }
  - task: Find the HAProxy pod
    result:
      found: true
      id: 5d1c0a
      name: haproxy-master-0
      resolv_conf: /run/containers/storage/overlay-containers/5d1c0a/userdata/resolv.conf
      containers: { haproxy-monitor: { id: 9be7f2, running: true } }
  - task: [Look the API's name up on the node, Look it up with the pod's resolv.conf]
    result: { resolved: true, nameservers: [192.168.111.2], settings: [nameserver 192.168.111.2] }

expect:
  exit: 0
  findings: []
  changed: []
  ran:
    - { task: Say that there is none, hosts: master-2 }
    - task: Look it up with the pod's resolv.conf
      args:
        name: api-int.ocp.example.com
        resolv_conf: /run/containers/storage/overlay-containers/5d1c0a/userdata/resolv.conf
    - { task: Say that the pod is sound, hosts: "master-0,master-1", says: in openshift-kni-infra }
