cases:
  keeps what is just old enough and just large enough, under a name that is not ASCII:
    given: printf 12345 | tee é.log b.log >/dev/null; printf 1234 >c.log; touch -d '-3601 sec' é.log c.log; touch -d '-3500 sec' b.log
    task: { find: { paths: /case, patterns: "?.log", excludes: ["??.log", "x*"], age: 1h, size: 5 } }
    returns: ["r.files | map(attribute='path') | list == ['/case/é.log']"]
  lists odd names:
    given: mkdir d; touch d/a.log "$(printf 'b\nc.log')" -- -e.txt
    task: { find: { paths: /case, patterns: "*.log", recurse: true, age: -1h } }
    returns: ["r.files | map(attribute='path') | list == ['/case/b\nc.log', '/case/d/a.log']"]
