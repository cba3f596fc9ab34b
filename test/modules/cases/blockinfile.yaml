cases:
  adds a block:
    given: echo a > f
    task: { blockinfile: { path: /case/f, block: b, marker: "# {mark}" } }
    leaves: printf 'a\n# BEGIN\nb\n# END\n' | cmp - f
