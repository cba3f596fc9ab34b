# Errors as people paste them. The texts were written for this test, and are model-labelled.
# Each key is the playbook that must rank first; `none` must match nothing.
haproxy-exhaustion:
  - |
    ncn-m002:~ # kubectl get pods -A
    Unable to connect to the server: net/http: TLS handshake timeout
    ncn-m002:~ #
  - TLS handshake timeout
  - "unable to connect to the server: net/http: tls hand\nshake timeout"
  - |
    > On Tue the night shift wrote:
    > curl: (35) OpenSSL SSL_connect: SSL_ERROR_SYSCALL in
    > connection to 10.92.100.71:6442
  - "\e[31mE0312 04:11:09.120331\e[0m  error sending request: Post \"https://10.1.9.2:6442/apis/\": EOF"
  - "“Error from server (BadRequest): the server rejected our request for an unknown reason”"
  - "couldn't get current server API group list\nUnable to connect to the server: EOF"
  - 'E0301 10:00:01.1 4242 memcache.go:265] "Unhandled Error" err="couldn''t get current server API group list: Get \"https://k8s.example.net:6443/api?timeout=32s\": EOF"'
  - 'error retrieving resource lock: Get "https://192.0.2.10:6443/apis/coordination.k8s.io/v1/leases/x": net/http: TLS handshake timeout'
apiserver-timeouts:
  - "E0301 1 writers.go:130] apiserver was unable to write a fallback JSON response: http: Handler timeout"
  - |
    Events:
      Type     Reason                  Age   From     Message
      Warning  FailedCreatePodSandBox  4m2s  kubelet  Failed to create pod sandbox: rpc error: code = Unknown desc = fai
    led to create pod network sandbox k8s_web-7c9d_shop_4f1c2a9e-77b0(a81f03cc): Multus: [shop/web-7c9d]: error getting
    pod: Get "https://[api-int.east.example.net]:6443/api/v1/namespaces/shop/pods/web-7c9d?timeout=1m0s": context dead
    line exceeded
  - 'E1104 09:15:42.001882      17 wrap.go:54] timeout or abort while handling: method=GET URI="/apis/build.openshift.io/v1/builds" audit-ID="9d1e"'
  - '2025-11-04T09:15:42.113Z E1104 17 timeout.go:141] post-timeout activity - time-elapsed: 3.9ms, GET "/api/v1/pods" result: <nil>'
  - '{"log":"W1104 clientconn.go:1331] [core] grpc: addrConn.createTransport failed to connect to {https://192.0.2.7:2379}\n"}'
  - "E1104 1 degraded_webhook.go:128] x509: certificate signed by unknown authority"
  - FailedCreatePodSandBox
  - "Unable to connect to the server: context deadline exceeded (Client.Timeout exceeded while awaiting headers)"
apiserver-switchover:
  - 'Feb 13 10:02:11 ci-m-0 hyperkube[1502]: Failed to list *v1.Pod: Get https://api-int.ci.example.net:6443/api/v1/pods: dial tcp 172.20.4.9:6443: i/o timeout'
  - "Unable to connect to the server: dial tcp 192.0.2.10:6443: i/o timeout"
  - "write tcp 10.0.0.5:41822->10.0.0.2:6443: write: broken pipe"
  - "[core@master-1 ~]$ oc get nodes\r\nUnable to connect to the server: unexpected EOF\r\n"
  - "dial tcp [fd00::2]:6443: connect: connection refused"
etcd-nospace:
  - "### cray-bss-bitnami-etcd-0 Alarms Set: ###\nmemberID:1111111111111111111 alarm:NOSPACE"
  - '{"level":"warn","msg":"failed to apply request","took":"9µs","response":"","error":"etcdserver: no space"}'
  - database space exceeded
  - NOSPACE
etcd-rejoin:
  - "etcd[700]: panic: tocommit(900) is out of range [lastIndex(3)]. Was the raft log corrupted, truncated, or lost?\n\ngoroutine 120 [running]:"
  - |
    Mar 01 10:00:00 ncn-m002 etcd[700]: etcdserver: read wal error: unexpected EOF
    Mar 01 10:00:00 ncn-m002 systemd[1]: etcd.service: Main process exited, code=exited, status=1/FAILURE
    Mar 01 10:00:00 ncn-m002 systemd[1]: etcd.service: Failed with result 'exit-code'.
  - "read wal error: unexpected EOF"
  - '{"level":"fatal","msg":"failed to read WAL, cannot be repaired","error":"unexpected EOF"}'
  - "panic: 1a2b3c4d5e6f7a8b state.commit 900 is out of range [100, 200]"
  - "etcdmain: member 1a2b3c4d5e6f7a8b has already been bootstrapped"
certs-expired:
  - "Unable to connect to the server: x509: certificate has expired or is not yet valid: current time 2026-03-01T10:00:00Z is after 2026-02-20T05:00:00Z"
haproxy-pod-dns:
  - "NAME                 READY   STATUS             RESTARTS   AGE\nhaproxy-master-1     1/2     CrashLoopBackOff   40         3h"
  - "Get https://api-int.qe3.example.org:6443/api/v1/nodes: dial tcp: lookup api-int.qe3.example.org on 10.0.0.1:53: no such host"
root-disk-full:
  - "etcdserver: save state and entries error: write /var/lib/etcd/member/wal/0000000000000001-0000000000000100.wal: no space left on device"
  - "Warning  Evicted  2m  kubelet  The node was low on resource: ephemeral-storage. Container web was using 52Ki"
octavia-timeouts:
  - "error: update acceptor rejected router-7: watch closed before Until timeout"
ceph-health:
  - "HEALTH_WARN 1 osds down; 1 host (1 osds) down; Degraded data redundancy: 22/66 objects degraded (33.333%)"
  - "[WRN] RECENT_CRASH: 2 daemons have recently crashed"
unbound-dns:
  - "[1700000000] unbound[8:0] error: Bad local-data RR 7.1.252.10.in-addr.arpa. PTR .local"
  - "curl: (6) Could not resolve host: api-gw-service-nmn.local"
vip-lost:
  - "The connection to the server 10.252.1.2:6442 was refused - did you specify the right host or port?"
  - "Unable to connect to the server: dial tcp 10.252.1.2:6442: connect: no route to host"
  - "curl: (7) Failed to connect to rgw-vip port 80 after 3071 ms: Couldn't connect to server"
node-notready:
  - "NAME       STATUS     ROLES    AGE   VERSION\nncn-w002   NotReady   <none>   8d    v1.24.17"
  - "Ready   Unknown   Tue, 03 Mar 2026 04:11:09 +0000   NodeStatusUnknown   Kubelet stopped posting node status."
pods-terminating:
  - "vault   cray-vault-0   4/4   Terminating   7   5d18h"
  - 'Warning  FailedAttachVolume  Multi-Attach error for volume "pvc-6ac68e32" Volume is already exclusively attached to one node and can''t be attached to another'
none:
  # Common words alone
  - Unable to connect to the server
  - unexpected EOF
  - EOF
  - connection refused
  - "Error: context deadline exceeded"
  - context deadline exceeded (Client.Timeout exceeded while awaiting headers)
  - "x509: certificate signed by unknown authority"
  - "web-7c9d   0/1   CrashLoopBackOff   12   1h"
  # The same library's message, from another program or about another service
  - |
    E0301 10:00:01.100000    4242 memcache.go:265] couldn't get current server API group list: Get "http://localhost:8080/api?timeout=32s": dial tcp 127.0.0.1:8080: connect: connection refused
    The connection to the server localhost:8080 was refused - did you specify the right host or port?
  - 'Failed to pull image "alpine": rpc error: code = Unknown desc = Error response from daemon: Get https://registry.example/v2/: net/http: TLS handshake timeout'
  - "Error: Internal Server Error:  etcdserver: request is too large"
  - "dial tcp 192.0.2.10:443: i/o timeout"
  - "transport: Error while dialing dial tcp 127.0.0.1:50051: connect: connection refused"
  - "curl: (35) OpenSSL SSL_connect: SSL_ERROR_SYSCALL in connection to www.example.com:443"
  - "dial tcp: lookup db.example.net on 192.0.2.53:53: no such host"
  - "http: TLS handshake error from 192.0.2.7:51000: EOF"
  - '{"level":"info","msg":"recovered v3 backend from snapshot","backend-size":"20 MB"}'
  # Unrelated
  - "bash: kubect: command not found"
  - "Permission denied (publickey)."
  - "Segmentation fault (core dumped)"
  - "The printer on the third floor is out of paper, and the server in the hall is loud."
  - "10.252.1.2:6442"
  - "the"
