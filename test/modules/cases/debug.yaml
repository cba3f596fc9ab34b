cases:
  shows a variable:
    task: { debug: { var: inventory_hostname } }
    returns: [r.inventory_hostname == inventory_hostname]
