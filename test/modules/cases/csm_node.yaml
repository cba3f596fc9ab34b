cases:
  fails without an answer:
    task: { csm_node: { xname: x1 }, ignore_errors: true }
    returns: [r is failed, "'no cray command' in r.msg"]
