cases:
  makes one:
    slow: true
    volatile: ^/(etc/(\w+-|\.pwd\.lock)|var/log/\w+log)$
    task: { group: { name: web, gid: 1900 } }
    returns: [r.gid == 1900]
    leaves: grep -qx web:x:1900. /etc/group
