description: Nothing is freed on a full disk that is read-only
extends: incident.yaml

answers:
  - task: Measure the disks again
    result:
      disks: [{ mount: /, paths: [/, /var, /var/log], read_only: true, summary: "/ is 100% full, of 150 GiB." }]

expect:
  exit: 1
  changed: []
  failed: [{ task: Check that no full disk is read-only, says: Look in dmesg }]
