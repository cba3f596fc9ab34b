cases:
  sets the kernel and the file:
    given: printf '# ports\nnet.ipv4.ip_local_port_range = 1 2\n' > f
    look: cat /proc/sys/net/ipv4/ip_local_port_range
    task: { sysctl: { name: net.ipv4.ip_local_port_range, value: 20000  50000, sysctl_file: /case/f } }
    leaves: |
      printf '# ports\nnet.ipv4.ip_local_port_range=20000 50000\n' | cmp - f
      test "$(cat /proc/sys/net/ipv4/ip_local_port_range)" = "$(printf '20000\t50000')"
