cases:
  copies to this machine:
    given: echo x > f
    task: { fetch: { src: /case/f, dest: "/case/{{ inventory_hostname }}", flat: true } }
    returns: ["lookup('file', r.dest) == 'x'"]
    leaves: test -f f
