packages: [chrony]
cases:
  starts a daemon that has no source to step to:
    given: |
      printf '%s\n' 'local stratum 8' 'makestep 1 3' 'user root' 'pidfile /run/chrony/pid' >chrony.conf
      printf '%s\n' '[Service]' 'ExecStart=/usr/sbin/chronyd -n -x -f /case/chrony.conf' \
        '[Install]' 'WantedBy=multi-user.target' >/etc/systemd/system/chronyd.service
      systemctl daemon-reload; systemctl -q enable chronyd
    finally: systemctl -q disable --now chronyd; rm /etc/systemd/system/chronyd.service; systemctl daemon-reload
    look: systemctl is-active chronyd
    volatile: ^/run/chrony
    task: { chrony_start: {} }
    leaves: systemctl is-active chronyd
