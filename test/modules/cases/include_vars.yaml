cases:
  loads a file:
    files: { vars/more.yaml: "pool: 5\n" }
    task: { include_vars: more.yaml }
    returns: [pool == 5]
