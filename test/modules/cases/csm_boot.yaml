cases:
  finds nothing on a plain host:
    task: { csm_boot: {} }
    returns: [not r.present, "r.obstacles == []"]
