description: No pod is Terminating, and a node whose pods may follow is named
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
      nodes:
        - { name: ncn-w001, movable: [], terminating: [] }
        - { name: ncn-w002, movable: [services/db-0], terminating: [] }

expect:
  exit: 0
  findings: []
  changed: []
  ran: [{ task: Name the nodes whose pods may follow, says: ncn-w002 is not Ready }]
