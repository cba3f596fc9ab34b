description: HAProxy has room and the API answers, so a few kubectl processes are left alone
hosts:
  masters: [ncn-m001, ncn-m002]
  workers: [ncn-w001]

answers:
  - task: Read the API's address from the kubeconfig
    result: { present: true, kubeconfig: /etc/kubernetes/admin.conf, server: "https://10.252.1.2:6442" }
  - task: Read HAProxy's limits and counters
    result:
      found: true
      has_address: false
      server: ""
      doubt: null
      full: []
      full_of_api: []
      limits:
        servers of k8s-api:
          name: servers of k8s-api
          limit: 250
          configured: 250
          relieved: 125
          target: 2500
          already: false
          obstacle: null
          path: /etc/haproxy/haproxy.cfg
          section: backend k8s-api
          server: "*"
      unit: haproxy
      pid: 115
      socket: /var/lib/haproxy/stats
      master: false
      admin_socket: ""
      master_socket: /run/haproxy-master.sock
  - task: Read HAProxy's limits and counters
    hosts: ncn-m001
    result: { has_address: true }
  - task: Count the stuck kubectl processes
    result: { count: 0, leaks: [] }
  - task: Count the stuck kubectl processes
    hosts: ncn-m002
    result: { count: 5 }
  - task: Make a request, since nothing was found
    result: { ok: true, server: "https://10.252.1.2:6442", stopped_at: null }

expect:
  exit: 0
  findings: []
  changed: []
  ran:
    - { task: Read HAProxy's limits and counters, args: { address: "https://10.252.1.2:6442" } }
    - { task: Check that the API answers, hosts: masters }
