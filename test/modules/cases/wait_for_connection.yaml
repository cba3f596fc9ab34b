cases:
  logs in:
    task: { wait_for_connection: { timeout: 60 } }
    returns: [r.elapsed < 60, r is not changed]
