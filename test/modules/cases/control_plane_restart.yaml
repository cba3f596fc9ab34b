cases:
  restarts a unit that started before its kubeconfig was written:
    # A shell stands in for the scheduler.
    given: |
      systemd-run -q --unit kube-scheduler -p Type=exec sh -c 'sleep infinity; :' --kubeconfig=/etc/kubernetes/scheduler.conf
      sleep 0.1; mkdir -p /etc/kubernetes; : > /etc/kubernetes/scheduler.conf
      systemctl show -p MainPID kube-scheduler > pid
    finally: systemctl stop kube-scheduler; rm -r /etc/kubernetes
    task: { control_plane_restart: { name: kube-scheduler } }
    look: systemctl is-active kube-scheduler
    leaves: systemctl is-active kube-scheduler && test "$(systemctl show -p MainPID kube-scheduler)" != "$(cat pid)"
