description: One amphora of a pair is not in the run, so the other is not edited
extends: queens.yaml
flags: { limit: "!amphora-2" }

expect:
  exit: 1
  changed: []
  failed:
    - { task: Check that no amphora is left out, says: "2 amphorae, and only 1 could be read" }
