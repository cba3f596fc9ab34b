description: The disk is still over the target once the logs are freed
extends: incident.yaml

answers:
  - task: Free logs until there is room
    result: { holders: [], tails: [], left: [] }
  - task: Measure what is left
    result:
      disks: &full
        - { mount: /, paths: [/, /var, /var/log], read_only: false, summary: "/ is 91% full, of 150 GiB." }
      full: *full

expect:
  exit: 1
  changed: [Free logs until there is room]
  failed: [{ task: Check that there is room, says: [Freeing logs was not enough, / is 91% full] }]
  not_ran: [Say where the ends of the logs are, Name the logs that could not be freed]
