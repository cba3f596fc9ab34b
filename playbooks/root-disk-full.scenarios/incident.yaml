description: Logs are freed on the full node, rsyslog lets go of one, and the disk is watched and written to
extends: healthy.yaml

answers:
  - task: ["Measure the disks, and find what fills a full one", Measure the disks again]
    hosts: ncn-w001
    result:
      disks: &full
        - { mount: /, paths: [/, /var, /var/log], percent: 100, read_only: false, summary: "/ is 100% full, of 150 GiB." }
      full: *full
  - task: Free logs until there is room
    result:
      holders: [rsyslog.service]
      tails: [/run/log-tails.NwH2Rq]
      left: ["/var/log/warn-20240131: Operation not permitted"]
  - task: Restart rsyslog, which writes to a log that is gone
  - task: [Measure what is left, Watch the disks]
    result:
      disks:
        - { mount: /, paths: [/, /var, /var/log], percent: 54, growth: 1, read_only: false, summary: "/ is 54% full, of 150 GiB." }
      full: []
  - task: Write a file to each disk, and delete it

expect:
  exit: 0
  findings: [{ hosts: ncn-w001, says: / is 100% full }]
  changed:
    - task: Free logs until there is room
      hosts: ncn-w001
      args: { below: 80, kinds: [deleted, rotated, journal, current], spare: ["*audit*", "*/[bw]tmp*"] }
    - { task: "Restart rsyslog, which writes to a log that is gone", args: { name: rsyslog, state: restarted } }
  ran:
    - { task: Say where the ends of the logs are, says: /run/log-tails.NwH2Rq }
    - { task: Name the logs that could not be freed, says: /var/log/warn-20240131 }
    - { task: Measure what is left, args: { full_at: 80 } }
    - { task: Watch the disks, args: { watch: 60 } }
    - Check that none is filling again
    - task: Write a file to each disk, and delete it
      command: >-
        file=$(mktemp -p /var/log .runbook.XXXXXX) || exit;
        echo ok >"$file" && sync "$file"; code=$?; rm -f "$file"; exit $code
