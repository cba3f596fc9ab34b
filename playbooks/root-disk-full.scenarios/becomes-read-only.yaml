description: A disk that turns read-only during the fix fails the run
extends: not-enough.yaml

answers:
  - task: Measure what is left
    result:
      disks: [{ mount: /, paths: [/, /var, /var/log], read_only: true, summary: "/ is 54% full, of 150 GiB." }]
      full: []

expect:
  exit: 1
  changed: [Free logs until there is room]
  failed: [{ task: Check that none has become read-only, says: Look in dmesg }]
