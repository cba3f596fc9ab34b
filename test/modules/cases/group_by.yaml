cases:
  leaves a host in its group:
    task: { group_by: { key: all } }
    returns: [r.add_group == 'all']
