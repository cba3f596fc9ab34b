description: No host holds the address, so HAProxy is started and then keepalived, and a request goes through it
hosts:
  masters: [ncn-m001, ncn-m002]

answers:
  - task: &look [Read the addresses of keepalived, "Look again, and try the addresses"]
    result: { has_unit: true, macs: ["02:00:0a:fc:01:15"] }
  # Each host is read by the check, before the fix, and after each step.
  - task: *look
    hosts: ncn-m001
    attempts:
      - &down
        keepalived: stopped
        addresses:
          - &first
            { address: 10.252.1.2, device: eth0, mac: "02:00:0a:fc:01:15", router_id: 51, priority: 200, takeover: 12, held: false,
              haproxy: stopped, port: 6442, url: "https://10.252.1.2:6442/", neighbour: null, answer: null }
      - *down
      - { keepalived: stopped, addresses: [{ <<: *first, haproxy: live }] }
      - { keepalived: running, addresses: [{ <<: *first, haproxy: live, held: true }] }
  - task: *look
    hosts: ncn-m002
    result:
      keepalived: stopped
      macs: ["02:00:0a:fc:01:16"]
      addresses: [{ <<: *first, mac: "02:00:0a:fc:01:16", priority: 190 }]
  - task: [Start HAProxy, Start keepalived, Announce the holder, Connect to the address from every member]
  - task: Start HAProxy
    hosts: ncn-m002
    result: { failed: true, msg: Job for haproxy.service failed }
  - task: Make a request through it
    attempts: [{ status: 503 }, { status: 403 }]

expect:
  exit: 0
  findings: [{ hosts: masters, says: No host holds 10.252.1.2 }]
  changed:
    - { task: Start HAProxy, hosts: ncn-m001, args: { name: haproxy, state: started } }
    - { task: Start keepalived, hosts: ncn-m001, args: { name: keepalived, state: started } }
  ran:
    - { task: Wait for keepalived to choose, args: { seconds: 12 } }
    - { task: Announce the holder, hosts: ncn-m001, command: arping -U -c 2 -I eth0 10.252.1.2 }
    - { task: Connect to the address from every member, hosts: masters, args: { host: 10.252.1.2, port: 6442 } }
    - { task: Make a request through it, hosts: masters, attempts: 2 }

afterwards:
  - command: rollback
    expect:
      exit: 0
      rolled_back: [Start keepalived, Start HAProxy]
