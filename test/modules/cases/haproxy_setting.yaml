packages: [haproxy]
cases:
  raises a limit:
    given: |
      printf '%s\n' global ' maxconn 50' 'listen api' ' bind /case/api' ' server one 127.0.0.1:1 maxconn 5' > haproxy.cfg
    task:
      haproxy_setting: { path: /case/haproxy.cfg, section: listen api, server: "*", setting: maxconn, value: 20 }
    returns: ["r.lowest == 5"]
    leaves: grep -qx ' maxconn 50' haproxy.cfg; grep -q ':1 maxconn 20$' haproxy.cfg
