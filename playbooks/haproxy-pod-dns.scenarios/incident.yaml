description: One stale pod is removed, and then another's monitor is stopped, which is enough for its newer manifest
extends: healthy.yaml

answers:
  - task: Read the pod's manifest
    hosts: master-1
    # It also has: cp /host/etc/resolv.conf /etc/resolv.conf
    result: { content: bWV0YWRhdGE6IHsgbmFtZXNwYWNlOiBvcGVuc2hpZnQta25pLWluZnJhIH0Kc3BlYzogeyBjb250YWluZXJzOiBbeyBhcmdzOiBbY3AgL2hvc3QvZXRjL3Jlc29sdi5jb25mIC9ldGMvcmVzb2x2LmNvbmZdIH1dIH0K }
  - task: Find the HAProxy pod
    hosts: master-1
    result: { name: haproxy-master-1 }
  - task: Look it up with the pod's resolv.conf
    result: { resolved: false, nameservers: [192.168.111.1], settings: [nameserver 192.168.111.1] }
  - task: [Ask the API server on master-0, Ask the API server on master-1, Ask the API server on master-2]
    result: { status: 200 }
  - task:
      - Check that kubelet runs
      - Remove the pod, so that kubelet makes one with a fresh resolv.conf
      - Stop the monitor, which copies the node's resolv.conf when it starts
      - Look the name up inside the pod
      - Make a request through this HAProxy
  - task: Wait until both containers stay up
    result: { containers: { haproxy-monitor: { id: c41d88 } } }
    attempts: [{ up_for: 29 }, { up_for: 30 }]
  - task: Read HAProxy's port
    result: { stdout: "9445\n50936" }

expect:
  exit: 0
  findings:
    - { hosts: "master-0,master-1", says: "it asks 192.168.111.1, and its node asks 192.168.111.2" }
  changed:
    - task: Remove the pod, so that kubelet makes one with a fresh resolv.conf
      hosts: master-0
      command: crictl stopp 5d1c0a && crictl rmp 5d1c0a
    - task: Stop the monitor, which copies the node's resolv.conf when it starts
      hosts: master-1
      command: crictl stop 9be7f2
  ran:
    - { task: Wait until both containers stay up, hosts: master-0, attempts: 2 }
    - { task: Look the name up inside the pod, hosts: master-0, command: crictl exec c41d88 getent hosts api-int.ocp.example.com }
    - { task: Make a request through this HAProxy, hosts: master-0, args: { url: "https://localhost:9445/readyz" } }
    - { task: Wait until both containers stay up, hosts: master-1 }
    - { task: Look the name up inside the pod, hosts: master-1 }
    - { task: Make a request through this HAProxy, hosts: master-1 }
