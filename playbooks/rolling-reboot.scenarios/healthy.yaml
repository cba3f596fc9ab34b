description: The site can spare a master, which is drained, rebooted and waited for
hosts:
  masters: [ncn-m001, ncn-m002]
  workers: [ncn-w001]
  storage: [ncn-s001]
flags: { limit: ncn-m002 }

answers:
  - task: [See which machine the host is, Look at the host, Look at the other masters and storage nodes]
    result: { answered: true, present: true, running: [kubelet, containerd] }
  - task: [See which machine the host is, Look at the host]
    hosts: ncn-m002
    result: { machine: { hostname: ncn-m002, machine_id: c362, uuid: "", boot_id: 7bb2, started: "200614", addresses: [10.252.1.22] } }
  - { task: Look at the other masters and storage nodes, item: ncn-m001, result: { machine: { hostname: ncn-m001 } } }
  - { task: Look at the other masters and storage nodes, item: ncn-s001, result: { machine: { hostname: ncn-s001 } } }
  - task: Put the hosts in order
    result: { hosts: [ncn-m002] }
  - task: Read how the host boots
    result: { present: true, xname: x3000c0s3b0n0, obstacles: [] }
  - task: [Ask BSS and CFS through the first master that can, Wait for CFS to configure it]
    result: { wipes: null, configuration: configured }
  - task: Read the nodes through the first master that answers
    result: { answered: true, doubts: {} }
  - task: Read the nodes through the first master that answers
    hosts: ncn-m002
    result: { nodes: [{ name: ncn-m002, hosts: [ncn-m002], ready: true, cordoned: false }] }
  - task: Read the nodes through the first master that answers
    play: Reboot the hosts in turn
    hosts: ncn-m002
    attempts: [{}, { nodes: [{ name: ncn-m002, hosts: [ncn-m002], ready: true, cordoned: true, movable: [] }] }]
  - task: [Ask etcd's members, Wait for etcd]
    result: { present: true, healthy: true, troubles: [], alarms: [], other: null }
  - task: Ask each master's own API server
    result: { status: 200 }
  - task: Look for Ceph
    result: { present: false, units: [] }
  - task: Look for Ceph
    item: ncn-s001
    result: { present: true, read_only: false, units: [{ name: osd.0, state: running }] }
  - task: Ask Ceph through the first host that it answers
    result: { healthy: true, cluster: { checks: [] } }
  - task: Ask Postgres
    result: { present: false, healthy: true, troubles: [], clusters: [] }
  - task: Check that the switches' BGP sessions are established
  - task: Note the workloads that lack pods already
    result: { lacking: {} }
  - task: Drain the node
    undo: irreversible
  - task: Read its new boot
    result: { machine: { boot_id: 0d52 } }
  - task:
      - Cordon the node
      - Reboot the host
      - Wait for the host's API server
      - Wait for the node
      - Uncordon the node, unless it was cordoned before
      - Wait for the workloads to have their pods again

expect:
  exit: 0
  findings: ["in this order: ncn-m002"]
  changed:
    - { task: Cordon the node, args: { name: ncn-m002, state: cordon } }
    - { task: Drain the node, args: { name: ncn-m002 } }
    - { task: Reboot the host, hosts: ncn-m002 }
    - { task: "Uncordon the node, unless it was cordoned before", args: { name: ncn-m002, state: uncordon } }
  ran:
    - { task: Name the gates that are skipped, says: "the site has none: Patroni." }
    - Wait for the host's API server
    - Wait for etcd
    - { task: Wait for the node, args: { name: ncn-m002, boot_id: 0d52 } }
    - Wait for CFS to configure it
    - Wait for the workloads to have their pods again
