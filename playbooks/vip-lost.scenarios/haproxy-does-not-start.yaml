description: With no HAProxy that starts, no keepalived is started and the run fails
extends: incident.yaml

answers:
  - task: [Read the addresses of keepalived, "Look again, and try the addresses"]
    hosts: ncn-m001
    result:
      keepalived: stopped
      addresses:
        - { address: 10.252.1.2, device: eth0, mac: "02:00:0a:fc:01:15", router_id: 51, priority: 200, takeover: 12, held: false,
            haproxy: stopped, port: 6442, url: "https://10.252.1.2:6442/", neighbour: null, answer: null }
  - task: Start HAProxy
    result: { failed: true, msg: Job for haproxy.service failed }

expect:
  exit: 1
  changed: []
  failed:
    - { task: "Check that each address has one holder, with a live HAProxy", hosts: masters, says: HAProxy is not running }
