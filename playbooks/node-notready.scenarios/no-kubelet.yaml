description: A site with no kubelet is not asked for its nodes
extends: healthy.yaml

answers:
  - { task: Look at the host, result: { present: false } }

expect:
  exit: 0
  findings: []
  changed: []
  ran: [{ task: Say that there is no kubelet, hosts: all }]
  not_ran: [Read the nodes through the first master that answers]
