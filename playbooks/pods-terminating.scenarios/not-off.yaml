description: Nodes that answer or report keep their pods, and finalizers are only named
extends: healthy.yaml

answers:
  - task: Read the nodes through the first master that answers
    result:
      nodes:
        - { name: ncn-w001, silent: true, answers_as: [ncn-w001], terminating: [{ text: services/db-0, held: false }] }
        - { name: ncn-w003, silent: false, answers_as: [], terminating: [{ text: services/db-1, held: false }] }
        - { name: ncn-w004, silent: true, answers_as: [], terminating: [{ text: services/db-2, held: true }] }

expect:
  exit: 1
  findings: []
  changed: []
  failed:
    - task: Check that there is a pod to free
      says:
        - "ncn-w001, which is not off: it answers as ncn-w001"
        - "ncn-w003, which is not off: its kubelet still reports"
        - Only finalizers hold services/db-2
