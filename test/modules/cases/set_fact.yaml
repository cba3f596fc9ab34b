cases:
  sets a variable:
    task: { set_fact: { pool: 5 } }
    returns: [pool == 5]
