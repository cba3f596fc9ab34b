description: Other traffic has filled the global limit, so that is raised and nothing is killed
extends: healthy.yaml
flags: { limit: "ncn-m001,ncn-w001" }

answers:
  - task: Read HAProxy's limits and counters
    result:
      full: [global]
      limits:
        global:
          name: global
          usage: 4000 connections, at the global limit of 4000; the API has 38
          target: 7500
          obstacle: null
          path: /etc/haproxy/haproxy.cfg
          section: global
  - task: Count the stuck kubectl processes
    result: { count: 2 }
  - task: [Raise maxconn in HAProxy's configuration, Reload HAProxy]
  - task: Read the live limit back
    result: { limits: { global: { limit: 7500 } } }
  - task: Make a request through the API's address
    result: { ok: true }

expect:
  exit: 0
  findings: [{ hosts: ncn-m001, says: at the global limit of 4000 }]
  changed:
    - { task: Raise maxconn in HAProxy's configuration, args: { section: global, value: 7500 } }
    - Reload HAProxy
