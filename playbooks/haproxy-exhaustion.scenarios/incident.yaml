description: Every HAProxy's limit is raised in turn, the processes are killed, and the old limit returns once it is enough
extends: healthy.yaml

answers:
  - task: Read HAProxy's limits and counters
    hosts: ncn-m001
    result:
      full: [servers of k8s-api]
      full_of_api: [servers of k8s-api]
      limits:
        servers of k8s-api: { usage: "750 connections to k8s-api, at a limit of 250 a server, and 8 waiting" }
  - task: Count the stuck kubectl processes
    hosts: ncn-w001
    result: { count: 745, leaks: [systemd > goss > kubectl (in goss-servers.service)] }
  - task: [Raise maxconn in HAProxy's configuration, Reload HAProxy]
  - task: Read the live limit back
    result: { limits: { servers of k8s-api: { limit: 2500 } } }
  - task: Kill the stuck kubectl processes
    result: { wrappers_left: [] }
  - task: Kill the stuck kubectl processes
    hosts: ncn-m001
    result: { changed: false }
  - task: Wait for half of the connections to close
    attempts:
      - limits: { servers of k8s-api: { held: 126 } }
      - limits: { servers of k8s-api: { held: 125 } }
  - task: Count the kubectl processes again
    result: { count: 0 }
  - task: Make a request through the API's address
    result: { ok: true }

expect:
  exit: 0
  findings:
    - { hosts: ncn-m001, says: "HAProxy is full: 750 connections to k8s-api" }
    - { hosts: ncn-m002, says: "Stuck kubectl processes: 5" }
    - { hosts: ncn-w001, says: "Stuck kubectl processes: 745" }
  changed:
    - task: Raise maxconn in HAProxy's configuration
      hosts: ncn-m001
      args: { path: /etc/haproxy/haproxy.cfg, section: backend k8s-api, server: "*", setting: maxconn, value: 2500 }
    - { task: Reload HAProxy, hosts: ncn-m001, args: { unit: haproxy } }
    - { task: Raise maxconn in HAProxy's configuration, hosts: ncn-m002 }
    - { task: Reload HAProxy, hosts: ncn-m002 }
    - task: Kill the stuck kubectl processes
      hosts: [ncn-m002, ncn-w001]
      args: { program: kubectl, arguments: [rollout, status], min_age: 0, terminal_age: 900, max: 5000 }
  ran:
    - { task: Wait for half of the connections to close, hosts: ncn-m001, attempts: 2 }
    - { task: Count the kubectl processes again, hosts: all }
    - { task: Make a request through the API's address, hosts: masters }
    - { task: Name the source of the leak, hosts: ncn-w001, says: goss-servers.service }
  not_ran: ["Make a request, since nothing was found", Name the wrappers that did not end with them]

afterwards:
  - command: expire
    answers:
      - task: Count the connections
        result: { limits: { servers of k8s-api: { held: 249 } } }
    expect:
      exit: 0
      rolled_back:
        - { task: Raise maxconn in HAProxy's configuration, hosts: masters }
        - { task: Reload HAProxy, hosts: masters }
