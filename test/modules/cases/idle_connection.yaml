packages: [haproxy]
cases:
  asks twice on one connection:
    given: |
      openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=api -keyout api.pem.key -out api.pem 2>/dev/null
      printf '%s\n' global ' maxconn 50' 'frontend api' ' mode http' ' bind 127.0.0.1:6443 ssl crt /case/api.pem' \
        ' http-request return status 403' > haproxy.cfg
      systemd-run -q --unit api -p Type=notify /usr/sbin/haproxy -Ws -f /case/haproxy.cfg
    finally: systemctl stop api
    task: { idle_connection: { endpoint: "127.0.0.1:6443", silence: 0.2 } }
    returns: [r.status == 403]
  ends at once where nothing listens:
    task: { idle_connection: { endpoint: "127.0.0.1:1", silence: 600 }, failed_when: false }
    returns: ["r.msg == '127.0.0.1:1 gave no answer: Connection refused'"]
