cases:
  orders no hosts:
    task: { reboot_order: { machines: {} } }
    returns: ["r.hosts == []"]
