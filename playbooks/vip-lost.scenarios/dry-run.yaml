description: A dry run says that it cannot know which host keepalived will choose
extends: two-holders.yaml
flags: { dry_run: true }

expect:
  exit: 0
  changed: []
  ran: [{ task: Say what a dry run cannot know, says: More hosts may have to give the address up }]
