description: No pod is renewed where the node cannot resolve either, the name server answers only at times, or no pod is ready
extends: healthy.yaml

answers:
  - task: Look the API's name up on the node
    hosts: master-0
    result: { resolved: false }
  - task: Look it up with the pod's resolv.conf
    result: { resolved: false }
  - task: Look for the pod's manifest
    result: { stat: { exists: true } }
  - task: Find the HAProxy pod
    hosts: master-2
    replace: true
    result: { found: false }

expect:
  exit: 1
  findings: []
  changed: []
  failed:
    - { task: Check that there is a pod to judge, hosts: master-2, says: No HAProxy pod is ready in openshift-kni-infra }
    - { task: Check that the node's file is fit to copy, hosts: master-0, says: The node itself cannot resolve }
    - { task: Check that the pod's file explains a failure, hosts: master-1, says: resolves only at times }
