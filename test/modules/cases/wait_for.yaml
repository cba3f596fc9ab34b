cases:
  reads a greeting:
    task: { wait_for: { port: 22, search_regex: (OpenSSH), timeout: 20 } }
    returns: ["r.match_groups == ['OpenSSH']"]
