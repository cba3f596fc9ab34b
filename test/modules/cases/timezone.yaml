cases:
  points the link:
    slow: true
    task: { timezone: { name: Asia/Tokyo } }
    leaves: test "$(date +%Z)" = JST
