packages: [haproxy]
cases:
  reads the counters:
    given: |
      printf '%s\n' global ' maxconn 50' ' stats socket /case/stats level admin' 'listen api' ' bind /case/api' \
        ' default-server maxconn 5' ' server one 127.0.0.1:1' > haproxy.cfg
      systemd-run -q --unit balancer -p Type=notify -p 'ExecReload=/bin/kill -USR2 $MAINPID' \
        /usr/sbin/haproxy -Ws -f /case/haproxy.cfg
    finally: systemctl stop balancer
    task: { haproxy_stats: { backend: api, socket: /case/stats } }
    returns: ["r.limit == 5", "r.held == 0", "not r.full", "r.servers[0].svname == 'one'"]
