packages: [haproxy]
cases:
  drains a server:
    given: |
      printf '%s\n' global ' maxconn 50' ' stats socket /case/stats level admin' 'listen api' ' bind /case/api' \
        ' default-server maxconn 5' ' server one 127.0.0.1:1' > haproxy.cfg
      systemd-run -q --unit balancer -p Type=notify -p 'ExecReload=/bin/kill -USR2 $MAINPID' \
        /usr/sbin/haproxy -Ws -f /case/haproxy.cfg
    finally: systemctl stop balancer
    look: echo show stat | socat stdio ./stats | cut -d, -f2,18
    task: { haproxy_server: { backend: api, server: one, state: drain, socket: /case/stats } }
    returns: ["r.previous == 'ready'"]
    leaves: echo show stat | socat stdio ./stats | grep -q DRAIN
