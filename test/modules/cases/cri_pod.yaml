cases:
  reads the newest run of each container in the ready pod:
    # A stand-in for crictl.
    given: |
      printf '#!/bin/sh\ncat "/case/$1"\n' > crictl; chmod +x crictl
      jq -n '{ items: [["old", "NOTREADY"], ["new", "READY"]] | map({ id: .[0], state: "SANDBOX_\(.[1])",
        createdAt: "1", metadata: { name: "lb-node", namespace: "infra" } }) }' > pods
      jq -n '{ containers: [["old", "lb", 9, "RUNNING"], ["new", "lb", 1, "EXITED"], ["new", "lb", 2, "RUNNING"]]
        | map({ id: "run\(.[2])", podSandboxId: .[0], state: "CONTAINER_\(.[3])", createdAt: "\(.[2])000000000",
          metadata: { name: .[1], attempt: .[2] } }) }' > ps
    task:
      cri_pod: { namespace: infra, name: lb-*, containers: [lb, lb-monitor] }
      environment: { PATH: "/case:/usr/bin" }
    returns:
      - "[r.id, r.containers.lb.id, r.containers.lb.restarts] == ['new', 'run2', 2]"
      - "r.containers.lb.up_for > 0 and not r.containers['lb-monitor'].running and r.up_for == 0"
