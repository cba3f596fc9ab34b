cases:
  passes:
    task: { assert: { that: 1 < 2, success_msg: fine } }
    returns: [r.msg == 'fine']
