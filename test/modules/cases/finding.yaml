cases:
  records evidence:
    task: { finding: 3 jobs are stuck }
    returns: [r.msg == '3 jobs are stuck']
