cases:
  fails:
    task: { fail: { msg: enough }, ignore_errors: true }
    returns: [r is failed, r.msg == 'enough']
