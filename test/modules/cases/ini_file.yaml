cases:
  keeps Latin-1 and CRLF:
    slow: true
    given: printf '; caf\351\r\n[pool]\r\nsize = 1\r\n' > f
    task: { ini_file: { path: /case/f, section: pool, option: size, value: 200 } }
    leaves: printf '; caf\351\r\n[pool]\r\nsize = 200\r\n' | cmp - f
