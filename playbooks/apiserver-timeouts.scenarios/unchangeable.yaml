description: HAProxy has no socket and runs in a container, so its file is not edited
extends: no-socket.yaml

answers:
  - task: Read HAProxy's servers
    result: { unchangeable: "it runs in a container, whose configuration is not this host's to edit" }

expect:
  exit: 1
  changed: []
  failed:
    - { task: Check that an edit can be put in force, says: it runs in a container }
