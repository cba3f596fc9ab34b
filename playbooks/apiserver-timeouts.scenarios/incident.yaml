description: The one bad server is drained and its connections are cut, and a rollback puts it back
extends: healthy.yaml

answers:
  - task: Read HAProxy's servers
    result: { server: "https://10.0.0.7:6443" }
  - task: Make a request through the balancer, which the kubeconfig goes round
    result: { ok: true }
  - task: Read from each API server directly
    result:
      good: ["10.0.0.3:6443", "10.0.0.4:6443"]
      bad: ["10.0.0.5:6443"]
      faults: { "10.0.0.5:6443": timed out }
  - task: [Drain the server, "Read through the balancer, each time on a new connection"]
  - task: Cut its connections, so that its clients move
    undo: irreversible
  - task: Check that it gets no new clients
    result: { found: true, servers: [{ addr: "10.0.0.4:6443", up: true }, { addr: "10.0.0.5:6443", up: false }] }

expect:
  exit: 0
  findings: ["10.0.0.5:6443 is in service, but fails its reads: timed out"]
  changed:
    - task: Drain the server
      hosts: lb-0
      args: { backend: api, server: master-2, state: drain, socket: /var/lib/haproxy/stats, master: false }
    - { task: "Cut its connections, so that its clients move", args: { server: master-2, shutdown_sessions: true } }
  ran:
    - Check that it gets no new clients
    - { task: "Read through the balancer, each time on a new connection", args: { rounds: 20 } }
    - { task: "Make a request through the balancer, which the kubeconfig goes round", args: { server: "https://10.0.0.7:6443" } }

afterwards:
  - command: rollback
    expect:
      exit: 0
      rolled_back: [Drain the server]
