cases:
  reads the timeouts that are in effect:
    given: |
      mkdir lb; printf '%s\n' defaults ' timeout client 50000' ' timeout server 20s' \
        'frontend web' ' bind fd00::5:443' ' timeout client 10' \
        'frontend api' ' bind fd00::5:6443' ' default_backend a:api' ' use_backend b:api if TRUE' \
        'backend a:api' ' timeout server 0' 'backend b:api' > lb/haproxy.cfg
    task: { amphora_listener: { ports: [6443], folder: /case } }
    returns:
      - "[r.id, r.endpoint, r.unit, r.socket] == ['api', '[fd00::5]:6443', 'haproxy-lb', '/case/lb.sock']"
      - "[r.backends, r.client, r.member, r.lowest, r.amphorae] == [['a:api', 'b:api'], 50000, 20000, 20000, 1]"
