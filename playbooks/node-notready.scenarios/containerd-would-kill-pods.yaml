description: A containerd that would take its containers with it is left alone, and kubelet's log is shown
extends: containerd-hangs.yaml

answers:
  - { task: Look at the host again, result: { units: { containerd: { kill_mode: control-group } } } }
  - { task: Read kubelet's log, result: { stdout: PLEG is not healthy } }

expect:
  exit: 1
  changed: [Restart kubelet]
  failed:
    - { task: Check that containerd can be restarted, says: containerd is left alone }
    - { task: Hand over, says: [containerd is left alone, PLEG is not healthy, rolling-reboot --limit ncn-w001] }
