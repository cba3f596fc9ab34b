description: No alarm is raised, in the etcd of Kubernetes or in a service's
hosts:
  masters: [ncn-m001, ncn-m002, ncn-m003]

answers:
  - task: Ask etcd's members
    result:
      present: true
      cluster_id: 330985a37cc04c72
      other: null
      split: null
      no_quorum: null
      fault: null
      troubles: []
      alarms: []
      full: []
      fill: 12
      defrag_warnings: []
      etcdctl: /usr/bin/etcdctl
      members:
        - { name: ncn-m001, answers: true, learner: false, quota: 2147483648 }
        - { name: ncn-m002, answers: true, learner: false, quota: 2147483648 }
        - { name: ncn-m003, answers: true, learner: false, quota: 2147483648 }
  - { task: Ask etcd's members, hosts: ncn-m001, result: { own: { name: ncn-m001, leader: false } } }
  - { task: Ask etcd's members, hosts: ncn-m002, result: { own: { name: ncn-m002, leader: true } } }
  - { task: Ask etcd's members, hosts: ncn-m003, result: { own: { name: ncn-m003, leader: false } } }
  - task: Look for kubectl
    result: { usable: true, obstacle: null }
  - task: Glance at the services' clusters
    result: { unlisted: null, clusters: [{ name: services/bss-etcd, clear: true }] }

expect:
  exit: 0
  findings: []
  changed: []
  ran: [{ task: Glance at the services' clusters, hosts: ncn-m001 }]
  not_ran: [Say whose quota is not known, Say what was not looked at]
