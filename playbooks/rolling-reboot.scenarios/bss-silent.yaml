description: No master can ask BSS, so a wipe is not ruled out
extends: healthy.yaml

answers:
  - task: Ask BSS and CFS through the first master that can
    replace: true
    result: { failed: true, msg: "cannot ask BSS: 401 Unauthorized" }

expect:
  exit: 1
  changed: []
  failed:
    - { task: Check that they answer, says: "is not known. ncn-m001: cannot ask BSS" }
