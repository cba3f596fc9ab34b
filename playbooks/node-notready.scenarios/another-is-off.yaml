description: Under --force only the node that is down and answers is restarted, and one that is off fails the run
extends: incident.yaml
flags: { force: true }
inputs: { max_down: 100 }

answers:
  - { task: Look at the host, hosts: ncn-w002, result: { answered: false, present: false, machine: null } }
  - task: Look at the host again
    hosts: ncn-m001
    result:
      machine: { hostname: ncn-m001, machine_id: 8755c220, uuid: "", boot_id: "", started: "", addresses: [10.252.1.21] }
  - task: Read the nodes through the first master that answers
    play: Look at the nodes
    result:
      nodes:
        - { name: ncn-w001, ready: false, why: Kubelet stopped posting node status, set_aside: "", hosts: [ncn-w001] }
        - &silent { name: ncn-w002, ready: false, set_aside: "", hosts: [] }
  - task: Read the nodes through the first master that answers
    play: Bring the nodes back in turn
    hosts: ncn-m001
    result: { nodes: [{ name: ncn-m001, ready: true, set_aside: "", hosts: [ncn-m001] }] }
  - task: Read the nodes through the first master that answers
    play: Verify
    result: { nodes: [*silent] }

expect:
  exit: 1
  changed: [{ task: Restart kubelet, hosts: ncn-w001 }]
  ran: [{ task: Name the nodes that cannot be reached, says: ncn-w002 is not Ready }]
  failed: [{ task: Check that no node is still down, says: ncn-w002 is not Ready }]
