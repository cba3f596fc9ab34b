description: CFS would not configure the host after its reboot
extends: healthy.yaml

answers:
  - task: Ask BSS and CFS through the first master that can
    result: { configuration: failed }

expect:
  exit: 1
  changed: []
  failed:
    - { task: Check that its configuration has not failed, says: CFS has given up on x3000c0s3b0n0 }
