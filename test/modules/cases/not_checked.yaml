cases:
  says what was not seen:
    task: { not_checked: The queue could not be read. }
    returns: [r.msg == 'The queue could not be read.']
    exit: 1
