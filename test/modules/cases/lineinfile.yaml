cases:
  keeps Latin-1, CRLF and a missing last line end:
    given: printf 'caf\351\r\npool 1\r\nlast' > f
    task: { lineinfile: { path: /case/f, regexp: '^pool \d$', line: pool 200 } }
    leaves: printf 'caf\351\r\npool 200\r\nlast' | cmp - f
