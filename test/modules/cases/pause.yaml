cases:
  goes on with no terminal:
    task: { pause: { prompt: "Ready?" } }
    returns: [r.user_input == '']
