description: Each master's routes fit its API server, which is ready
hosts:
  masters: [master-0, master-1]

answers:
  - task: Read the routes of the virtual IP
    result:
      installed: true
      unit: openshift-gcp-routes
      active: true
      vip: 10.0.0.2
      outside: true
      local: true
      downfile: /run/cloud-routes/10.0.0.2.down
      down: false
      ready: true

expect:
  exit: 0
  findings: []
  changed: []
