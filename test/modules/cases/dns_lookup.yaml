cases:
  finds a name in /etc/hosts:
    task: { dns_lookup: { name: operator } }
    returns: [r.resolved, "r.addresses == ['10.252.0.10']"]
  asks the servers of another file:
    given: |
      echo 'nameserver 127.0.0.9 # nothing listens' > resolv.conf
    task: { dns_lookup: { name: api-int.example.com, resolv_conf: /case/resolv.conf } }
    returns: [not r.resolved, "r.nameservers == ['127.0.0.9']"]
