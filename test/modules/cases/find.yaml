cases:
  lists odd names:
    given: mkdir d; touch d/a.log "$(printf 'b\nc.log')" -- -e.txt
    task: { find: { paths: /case, patterns: "*.log", recurse: true, age: -1h } }
    returns: ["r.files | map(attribute='path') | list == ['/case/b\nc.log', '/case/d/a.log']"]
