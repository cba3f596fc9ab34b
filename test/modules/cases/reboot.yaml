cases:
  has systemd reboot the host:
    reboots: true
    given: |
      ln -sf /bin/systemctl /sbin/shutdown
      touch /run/old-boot
    task: { reboot: { reboot_timeout: 120, test_command: systemctl is-system-running --wait || true } }
    returns: [r.rebooted, r.elapsed < 120]
    leaves: test ! -e /run/old-boot
    except: { second_plan: every run of the task is a new reboot, undo: a boot cannot be brought back }
