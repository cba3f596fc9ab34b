description: A node that is cordoned is left alone, and the others are Ready
hosts:
  masters: [ncn-m001]
  workers: [ncn-w001, ncn-w002]

answers:
  - task: Look at the host
    result:
      answered: true
      present: true
      machine: { uuid: "", boot_id: "", started: "" }
  - task: Look at the host
    hosts: ncn-m001
    result: { machine: { hostname: ncn-m001, machine_id: 8755c220, addresses: [10.252.1.21] } }
  - task: Look at the host
    hosts: ncn-w001
    result: { machine: { hostname: ncn-w001, machine_id: 5a78191a, addresses: [10.252.1.22] } }
  - task: Look at the host
    hosts: ncn-w002
    result: { machine: { hostname: ncn-w002, machine_id: 84d476a1, addresses: [10.252.1.23] } }
  - task: Read the nodes through the first master that answers
    result:
      answered: true
      doubts: {}
      nodes:
        - { name: ncn-w001, ready: true, set_aside: "", hosts: [ncn-w001] }
        - { name: ncn-w002, ready: false, set_aside: a cordon, cordoned: true, hosts: [ncn-w002] }

expect:
  exit: 0
  findings: []
  changed: []
  ran: [{ task: Name the nodes that are left alone, says: "ncn-w002 is not Ready, and is left alone, as it has a cordon" }]
