cases:
  finds nothing wrong where there are no addresses:
    task: { vip_holders: { hosts: { a: { keepalived: missing, has_unit: false, macs: [], addresses: [] } } } }
    returns: [r.calm, "r.addresses == []"]
