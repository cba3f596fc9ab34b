cases:
  renders a new file:
    files: { templates/t.j2: "\ufeffname {{ inventory_hostname }}\r\n" }
    task: { template: { src: t.j2, dest: /case/new/, mode: "0600" } }
    leaves: test "$(cat new/t.j2)" = "name $(hostname)"
