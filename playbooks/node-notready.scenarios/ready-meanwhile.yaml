description: A node that becomes Ready while the question waits is not restarted
extends: incident.yaml
flags: { prompts: true }

answers:
  - task: Read the nodes through the first master that answers
    play: Bring the nodes back in turn
    attempts:
      - {}
      - nodes: [{ name: ncn-w001, ready: true, set_aside: "", hosts: [ncn-w001] }]

expect:
  exit: 0
  changed: []
  ran: [{ task: Restart kubelet, says: The node has become Ready }]
