description: No disk is full, so no log is touched
hosts:
  masters: [ncn-m001]
  workers: [ncn-w001]

answers:
  - task: Measure the disks, and find what fills a full one
    result: { full: [] }

expect:
  exit: 0
  findings: []
  changed: []
  ran:
    - task: Measure the disks, and find what fills a full one
      hosts: all
      args: { paths: [/, /var, /var/log], full_at: 85 }
