cases:
  tells the machine of a host that is no node:
    task: { kubelet_status: { obstacles: true } }
    returns:
      - r.answered and not r.present
      - r.machine.hostname == inventory_hostname
      - r.machine.addresses | select('match', '10[.]252[.]') | list | length == 1
      - r.machine.started | int > 0
      - r.obstacles == ['It has no systemd unit named kubelet.']
