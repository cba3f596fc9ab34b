description: Every API server in service answers
hosts:
  masters: [master-0]
  balancers: [lb-0]

answers:
  - task: Read the API's address from the kubeconfig
    result: { present: true, kubeconfig: /etc/kubernetes/admin.conf, server: "https://10.0.0.2:6443" }
  - task: Read HAProxy's servers
    result:
      found: true
      server: ""
      servers:
        - { pxname: api, svname: bootstrap, addr: "10.0.0.9:6443", up: false }
        - { pxname: api, svname: master-0, addr: "10.0.0.3:6443", up: true }
        - { pxname: api, svname: master-1, addr: "10.0.0.4:6443", up: true }
        - { pxname: api, svname: master-2, addr: "10.0.0.5:6443", up: true, path: /etc/haproxy/haproxy.cfg }
      unit: haproxy
      pid: 115
      socket: /var/lib/haproxy/stats
      admin_socket: /var/lib/haproxy/stats
      master_socket: ""
      unchangeable: null
  - task: Read from each API server directly
    result: { good: ["10.0.0.3:6443", "10.0.0.4:6443", "10.0.0.5:6443"], bad: [] }
  - task: Try each admission webhook
    result: { configurations: [{ name: gatekeeper, state: trusted }], stale: [] }
  - task: Read through the API's address, since nothing was found

expect:
  exit: 0
  findings: []
  changed: []
  ran:
    - { task: Read HAProxy's servers, hosts: lb-0, args: { address: "https://10.0.0.2:6443" } }
    - { task: Read from each API server directly, args: { servers: ["10.0.0.3:6443", "10.0.0.4:6443", "10.0.0.5:6443"] } }
    - Read through the API's address, since nothing was found
