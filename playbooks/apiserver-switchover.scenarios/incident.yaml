description: One master's routes are mended, and the other's hung API server is restarted with its clients led away
hosts:
  masters: [master-0, master-1]

answers:
  - task: &reads [Read the routes of the virtual IP, "Read the routes again, since the state may have changed"]
    result:
      installed: true
      unit: openshift-gcp-routes
      vip: 10.0.0.2
      downfile: /run/cloud-routes/10.0.0.2.down
  - task: *reads
    hosts: master-0
    result: { active: false, outside: false, local: false, down: true, ready: true }
  - task: *reads
    hosts: master-1
    result: { active: true, outside: true, local: true, down: false, ready: false }
  - task: Wait for the rules to follow
    result: { outside: true, local: true, down: false }
  - task: [Wait for the rules to follow, "Wait for the local rule to go, and the outside rule to stay"]
    hosts: master-1
    result: { outside: true, local: false, down: true }
  - task: [Look at the other masters, Look at the other masters again]
    result: { installed: true, ready: true, outside: true }
  - task: Create the downfile
    result: { changed: false }
  - task: See whether the API server should be running
    result: { health: hung }
  - task: Find the API server's container
    result: { stdout: 3f9a1c }
  - task: Wait for it to be ready
    attempts: [{ ready: false }, { ready: true }]
  - task: [Wait for the local rule to come back, Check that the routes fit the API server's state]
    result: { active: true, outside: true, local: true, down: false, ready: true }
  - task:
      - Start the routes service
      - Remove a forgotten downfile
      - Lead clients away from an API server that is not ready
      - Check that its clients reach the API without it
      - Check that kubelet runs
      - Stop the API server, which the kubelet then starts again
      - Check that its clients still reach the API
      - Remove the downfile
      - Give the balancer time to use it again
      - Read through the virtual IP from every master

expect:
  exit: 0
  findings:
    - { hosts: master-0, says: openshift-gcp-routes is not running }
    - { hosts: master-0, says: No rule in gcp-vips }
    - { hosts: master-0, says: keeps this master's clients from it }
    - { hosts: master-1, says: are still sent to it }
  changed:
    - { task: Start the routes service, hosts: master-0, command: systemctl start openshift-gcp-routes }
    - { task: Remove a forgotten downfile, hosts: master-0, args: { path: /run/cloud-routes/10.0.0.2.down } }
    - { task: Lead clients away from an API server that is not ready, hosts: master-1, args: { dest: /run/cloud-routes/10.0.0.2.down } }
    - { task: "Stop the API server, which the kubelet then starts again", hosts: master-1, args: { container: 3f9a1c, force: false, grace: 135 } }
    - { task: Remove the downfile, hosts: master-1 }
  ran:
    - { task: Wait for it to be ready, hosts: master-1, attempts: 2 }
    - { task: Read through the virtual IP from every master, hosts: masters }
