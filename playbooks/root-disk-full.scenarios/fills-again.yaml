description: The disk would be full again within 30 periods, so the run fails
extends: incident.yaml

answers:
  - task: Watch the disks
    result:
      disks:
        - { mount: /, paths: [/, /var, /var/log], percent: 55, growth: 1, read_only: false, summary: "/ is 55% full, of 150 GiB." }

expect:
  exit: 1
  changed: [Free logs until there is room, "Restart rsyslog, which writes to a log that is gone"]
  failed: [{ task: Check that none is filling again, says: It gained 1 points in 60s }]
  rolled_back: []
