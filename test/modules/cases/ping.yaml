cases:
  answers:
    task: { ping: }
    returns: [r.ping == 'pong']
