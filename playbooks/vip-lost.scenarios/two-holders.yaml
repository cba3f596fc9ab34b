description: Of two holders, keepalived is stopped on the one of lower priority, and the run says that it stays so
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
      keepalived: running
      addresses: [&second { <<: *first, mac: "02:00:0a:fc:01:16", priority: 190 }]
    attempts: [{}, {}, { keepalived: stopped, addresses: [{ <<: *second, held: false }] }]
  - task: Give up an address that a better holder has

expect:
  exit: 0
  findings: [{ hosts: masters, says: "ncn-m001, ncn-m002 each hold 10.252.1.2" }]
  changed:
    - task: Give up an address that a better holder has
      hosts: ncn-m002
      args: { kept_by: { 10.252.1.2: "02:00:0a:fc:01:15" } }
  ran: [{ task: Say where keepalived stays stopped, hosts: ncn-m002 }]
