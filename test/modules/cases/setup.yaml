cases:
  gathers facts:
    task: { setup: }
    returns:
      - ansible_hostname == inventory_hostname and ansible_os_family == 'Debian'
      - ansible_memtotal_mb > 0 and ansible_processor_vcpus > 0 and ansible_uptime_seconds > 0
      - ansible_all_ipv4_addresses | length == 1 and ansible_env.HOME == '/root' and ansible_date_time.year > '2000'
