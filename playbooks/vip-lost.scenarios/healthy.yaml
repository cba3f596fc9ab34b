description: One master holds the address with a live HAProxy, and a host with no virtual IP is named
hosts:
  masters: [ncn-m001, ncn-m002]
  storage: [ncn-s001]

answers:
  - task: Read the addresses of keepalived
    result: { keepalived: running, has_unit: true }
  - task: Read the addresses of keepalived
    hosts: ncn-m001
    result:
      macs: ["02:00:0a:fc:01:15"]
      addresses:
        - &vip
          address: 10.252.1.2
          device: eth0
          mac: "02:00:0a:fc:01:15"
          router_id: 51
          priority: 200
          takeover: 12
          held: true
          haproxy: live
          port: 6442
          url: https://10.252.1.2:6442/
          neighbour: null
          answer: null
  - task: Read the addresses of keepalived
    hosts: ncn-m002
    result:
      macs: ["02:00:0a:fc:01:16"]
      addresses: [{ <<: *vip, mac: "02:00:0a:fc:01:16", priority: 190, held: false }]
  - task: Read the addresses of keepalived
    hosts: ncn-s001
    result: { keepalived: missing, has_unit: false, macs: [], addresses: [] }

expect:
  exit: 0
  findings: []
  changed: []
  ran: [{ task: Say that there are none, hosts: ncn-s001 }]
