cases:
  reads a file:
    given: printf 'a\0\377' > f
    task: { slurp: { src: /case/f } }
    returns: [r.content == 'YQD/']
