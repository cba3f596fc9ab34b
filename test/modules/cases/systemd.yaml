cases:
  stops:
    given: systemctl start demo
    look: systemctl is-active demo
    task: { systemd: { name: demo, state: stopped } }
    returns: [r.status.ActiveState == 'active']
    leaves: test "$(systemctl is-active demo)" = inactive
