packages: [haproxy]
cases:
  starts a new worker:
    given: |
      printf '%s\n' global ' maxconn 50' ' stats socket /case/stats level admin' 'listen api' ' bind /case/api' \
        ' default-server maxconn 5' ' server one 127.0.0.1:1' > haproxy.cfg
      systemd-run -q --unit balancer -p Type=notify -p 'ExecReload=/bin/kill -USR2 $MAINPID' \
        /usr/sbin/haproxy -Ws -f /case/haproxy.cfg
      echo show info | socat stdio ./stats | grep ^Pid > worker
    finally: systemctl stop balancer
    volatile: ^/case/(stats|api)$
    look: systemctl show -p MainPID balancer
    task: { haproxy_reload: { unit: balancer, socket: /case/stats } }
    returns: ["r.pid > 1"]
    leaves: test "$(echo show info | socat stdio ./stats | grep ^Pid)" != "$(cat worker)"
    except: { second_plan: a reload is asked for each time }
