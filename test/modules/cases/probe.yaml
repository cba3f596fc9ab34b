cases:
  reads:
    given: echo 7 > f
    task: { probe: { cmd: cat f - | tr -d '\n', chdir: /case, stdin: it's } }
    returns: ['r.stdout == "7it''s"', r is not changed]
