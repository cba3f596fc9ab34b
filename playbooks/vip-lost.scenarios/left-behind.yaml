description: An address that a killed keepalived has left behind is removed, and that keepalived is started
extends: incident.yaml

answers:
  - task: &look [Read the addresses of keepalived, "Look again, and try the addresses"]
    hosts: ncn-m001
    result:
      keepalived: running
      addresses:
        - &first
          { address: 10.252.1.2, device: eth0, mac: "02:00:0a:fc:01:15", router_id: 51, priority: 200, takeover: 12, held: true,
            haproxy: live, port: 6442, url: "https://10.252.1.2:6442/", neighbour: null, answer: null }
  - task: *look
    hosts: ncn-m002
    result:
      keepalived: stopped
      addresses: [&second { <<: *first, mac: "02:00:0a:fc:01:16", priority: 190 }]
    attempts: [{}, {}, { keepalived: running, addresses: [{ <<: *second, held: false }] }]
  - task: [Give up an address that a better holder has, Start the keepalived that left it behind]

expect:
  exit: 0
  findings: [{ hosts: masters, says: "on ncn-m002, keepalived has ended and left it behind" }]
  changed:
    - { task: Give up an address that a better holder has, hosts: ncn-m002 }
    - { task: Start the keepalived that left it behind, hosts: ncn-m002 }
  not_ran: [Say where keepalived stays stopped]
