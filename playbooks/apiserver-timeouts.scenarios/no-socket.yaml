description: No socket takes orders, so the server is disabled in the file
extends: incident.yaml

answers:
  - task: Read HAProxy's servers
    result: { admin_socket: "" }
  - task: ["Disable the server in the file, since no socket takes orders", Reload HAProxy]

expect:
  exit: 0
  changed:
    - task: Disable the server in the file, since no socket takes orders
      args: { path: /etc/haproxy/haproxy.cfg, section: backend api, server: master-2, setting: disabled }
    - { task: Reload HAProxy, args: { unit: haproxy } }
  ran:
    - { task: Say that its clients stay, says: "open to 10.0.0.5:6443 stay" }

afterwards:
  - command: rollback
    expect:
      exit: 0
      rolled_back: ["Disable the server in the file, since no socket takes orders", Reload HAProxy]
