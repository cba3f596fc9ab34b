description: The host of the group etcd has none, and the etcd that the API server uses is on no host of the run
hosts:
  masters: [ncn-m001]
  etcd: [etcd-1]

answers:
  - task: Ask etcd's members
    result: { present: false, cluster_id: null, other: null, absence: "This host has no etcd: no process, unit or static pod." }
  - task: Ask etcd's members
    hosts: ncn-m001
    result:
      other:
        servers: ["https://10.252.1.31:2379"]
        cluster_id: 330985a37cc04c72
        seen: The API server uses the etcd at https://10.252.1.31:2379

expect:
  exit: 1
  changed: []
  failed:
    - { task: Check that a host of the group etcd has it, hosts: etcd-1, says: install etcd on it or take it out }
    - { task: Check that the etcd in use was asked, hosts: ncn-m001, says: No host of this run has that etcd }
