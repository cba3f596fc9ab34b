description: A restart of kubelet brings the node back, so containerd is left alone
extends: healthy.yaml

answers:
  - task: [Look at the host, Look at the host again]
    hosts: ncn-w001
    result:
      present: true
      machine: { hostname: ncn-w001, machine_id: 5a78191a, uuid: "", boot_id: "", started: "", addresses: [10.252.1.22] }
      units:
        kubelet: { state: failed }
        containerd: { state: active, kill_mode: process }
  - task: Read the nodes through the first master that answers
    result:
      nodes:
        - name: ncn-w001
          ready: false
          why: Kubelet stopped posting node status
          set_aside: ""
          runtime: containerd
          hosts: [ncn-w001]
  - { task: Look for what a restart cannot cure, result: { obstacles: [] } }
  - task: [Restart kubelet, Wait for the node]
  - task: Read the nodes through the first master that answers
    play: Verify
    result: { nodes: [{ name: ncn-w001, ready: true, set_aside: "", hosts: [ncn-w001] }] }

expect:
  exit: 0
  findings:
    - { hosts: ncn-w001, says: "Kubelet stopped posting node status. kubelet is failed, and containerd is active" }
  changed:
    - { task: Restart kubelet, hosts: ncn-w001, command: systemctl reset-failed kubelet; systemctl restart kubelet }
  ran:
    - { task: Wait for the node, args: { name: ncn-w001, wait_timeout: 90, steady: 30 } }
    - Check that no node is still down
