description: The full disk does not hold the logs, so they stay
extends: healthy.yaml
inputs: { also: [/var/lib/containerd] }

answers:
  - task: ["Measure the disks, and find what fills a full one", Measure the disks again, Measure what is left]
    hosts: ncn-w001
    result:
      disks: &full
        - mount: /var/lib/containerd
          paths: [/var/lib/containerd]
          read_only: false
          summary: /var/lib/containerd is 97% full, of 400 GiB.
      full: *full

expect:
  exit: 1
  findings: [{ hosts: ncn-w001, says: /var/lib/containerd is 97% full }]
  changed: []
  failed: [{ task: Check that there is room, says: The logs are not on this disk }]
