description: A node that is Ready, but whose kubelet has not been seen to work, keeps its containerd and fails the run
extends: incident.yaml

answers:
  - task: Wait for the node
    result: { failed: true, msg: "ncn-w001, after 1m 30s: its kubelet has not renewed its Lease" }
  - task: Read the nodes through the first master that answers
    play: Bring the nodes back in turn
    attempts: [{}, { nodes: [{ name: ncn-w001, ready: true, set_aside: "", hosts: [ncn-w001] }] }]

expect:
  exit: 1
  changed: [Restart kubelet]
  failed: [{ task: Check that the node is still down, says: [it has not been seen to work, has not renewed its Lease] }]
