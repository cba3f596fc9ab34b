cases:
  answers for a job that creates made needless:
    task: { async_status: { jid: j20260101-000000-00000.none } }
    returns: [r.finished, r.rc == 0]
