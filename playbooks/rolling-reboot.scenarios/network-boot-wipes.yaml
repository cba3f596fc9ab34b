description: A boot from the network would wipe the host
extends: healthy.yaml

answers:
  - task: Ask BSS and CFS through the first master that can
    result: { wipes: metal.no-wipe is not set }

expect:
  exit: 1
  changed: []
  failed:
    - { task: Check that a boot from the network keeps its data, says: metal.no-wipe is not set in BSS for x3000c0s3b0n0 }
