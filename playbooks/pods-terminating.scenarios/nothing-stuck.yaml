description: Under --force, with no pod stuck, nothing is deleted
extends: healthy.yaml
flags: { force: true }

expect:
  exit: 0
  changed: []
  not_ran: [See which hosts answer]
