cases:
  leaves a host that is there:
    task: { add_host: { name: "{{ inventory_hostname }}" }, run_once: true }
    returns: [r.add_host.host_name in groups.all]
