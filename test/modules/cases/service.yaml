cases:
  starts and enables:
    given: systemctl -q disable --now demo; mkdir -p /etc/systemd/system/multi-user.target.wants/keep
    look: systemctl is-active demo; systemctl is-enabled demo
    task: { service: { name: demo, state: started, enabled: true } }
    leaves: systemctl is-active demo; systemctl is-enabled demo
  restarts:
    given: systemctl start demo; systemctl show -p MainPID demo > pid
    look: systemctl is-active demo
    task: { service: { name: demo, state: restarted } }
    leaves: test "$(systemctl show -p MainPID demo)" != "$(cat pid)"
    except: { second_plan: a restart is asked for each time }
