description: A boot from disk would wipe the host
extends: healthy.yaml

answers:
  - task: Read how the host boots
    result: { obstacles: ["A boot from disk (/metal/recovery/boot/grub2/grub.cfg) would wipe its disks: metal.no-wipe is off."] }

expect:
  exit: 1
  changed: []
  failed:
    - { task: "Check that it is no installer, and that a boot from disk keeps its data", says: metal.no-wipe is off }
