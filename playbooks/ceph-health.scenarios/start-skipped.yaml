description: The start is skipped, as at a prompt, so the run stops and noout gets its earlier value
extends: incident.yaml

answers:
  - task: Start osd.1
    replace: true
    result: { skipped: true }

expect:
  exit: 1
  changed: [Keep Ceph from moving its data meanwhile, Give noout its earlier value]
  failed:
    - { task: Check that it was not skipped, says: -e leave=osd.1 }
