description: On Queens each amphora's file is edited and loaded in turn
extends: queens-without-amphorae.yaml
hosts:
  openstack: [undercloud]
  amphorae: [amphora-1, amphora-2]

answers:
  - task: Read the amphora's files
    result:
      found: true
      id: 7e1b
      endpoint: "172.30.0.1:6443"
      backends: [c90d]
      path: /var/lib/octavia/7e1b/haproxy.cfg
      unit: haproxy-7e1b
      socket: /var/lib/octavia/7e1b.sock
      amphorae: 2
      lowest: 50000
      loaded: true
  - task:
      - Check that the API answers through the balancer
      - Raise the frontend's timeout
      - Raise the backends' timeout
      - Reload HAProxy
      - Hold a silent connection past the old limit

expect:
  exit: 0
  findings: [{ hosts: amphorae, says: silent for 50000 ms }]
  changed:
    - { task: Raise the frontend's timeout, hosts: amphora-1, args: { section: frontend 7e1b, setting: timeout client, value: 500000 } }
    - { task: Raise the backends' timeout, hosts: amphora-1, args: { section: backend c90d, setting: timeout server, value: 500000 } }
    - { task: Reload HAProxy, hosts: amphora-1, args: { unit: haproxy-7e1b } }
    - { task: Raise the frontend's timeout, hosts: amphora-2 }
    - { task: Raise the backends' timeout, hosts: amphora-2 }
    - { task: Reload HAProxy, hosts: amphora-2 }
  ran:
    - { task: Hold a silent connection past the old limit, args: { silence: 51 } }
    - { task: Say what is left to do, says: Octavia overwrites this edit }

afterwards:
  - command: rollback
    expect:
      exit: 0
      rolled_back:
        - { task: Raise the backends' timeout, hosts: amphorae }
        - { task: Raise the frontend's timeout, hosts: amphorae }
        - { task: Reload HAProxy, hosts: amphorae }
