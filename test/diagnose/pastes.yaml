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
apiserver-timeouts:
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
none:
  - "bash: kubect: command not found"
  - "Permission denied (publickey)."
  - "Segmentation fault (core dumped)"
  - "The printer on the third floor is out of paper, and the server in the hall is loud."
  - "10.252.1.2:6442"
  - "the"
