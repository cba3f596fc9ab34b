# Twenty commands that only look. Each is one small program, so that the runner's cost shows.
- hosts: all
  gather_facts: false
  tasks:
    - { name: Host name, command: uname -n, changed_when: false }
    - { name: Kernel, command: uname -r, changed_when: false }
    - { name: Architecture, command: uname -m, changed_when: false }
    - { name: User, command: id -u, changed_when: false }
    - { name: Group, command: id -g, changed_when: false }
    - { name: Clock, command: date +%s, changed_when: false }
    - { name: Processors, command: nproc, changed_when: false }
    - { name: Uptime, command: cat /proc/uptime, changed_when: false }
    - { name: Load, command: cat /proc/loadavg, changed_when: false }
    - { name: Open files, command: cat /proc/sys/fs/file-nr, changed_when: false }
    - { name: Backlog, command: cat /proc/sys/net/core/somaxconn, changed_when: false }
    - { name: Port range, command: cat /proc/sys/net/ipv4/ip_local_port_range, changed_when: false }
    - { name: Machine ID, command: cat /etc/machine-id, changed_when: false }
    - { name: Resolver, command: head -n 1 /etc/resolv.conf, changed_when: false }
    - { name: Accounts, command: wc -l /etc/passwd, changed_when: false }
    - { name: Shell, command: readlink /bin/sh, changed_when: false }
    - { name: Time zone, command: readlink /etc/localtime, changed_when: false }
    - { name: Mode of /tmp, command: stat -c %a /tmp, changed_when: false }
    - { name: Process of sshd, command: cat /run/sshd.pid, changed_when: false }
    - { name: Host key, command: ls /etc/ssh/ssh_host_ed25519_key.pub, changed_when: false }
