description: etcd raises an alarm while the question is open, so the gates are tried again and the node is not cordoned
extends: healthy.yaml
flags: { prompts: true }

answers:
  - task: Ask etcd's members
    play: Reboot the hosts in turn
    item: ncn-m001
    attempts: [{}, { alarms: [NOSPACE] }]

expect:
  exit: 1
  changed: []
  ran: [Note the workloads that lack pods already]
  failed:
    - { task: Cordon the node, says: "etcd is not healthy: NOSPACE" }
