cases:
  lists a program's processes:
    given: |
      cp /usr/bin/sleep leaky
      systemd-run -q --unit leaky -p Type=exec /case/leaky 300
    finally: systemctl stop leaky
    task: { processes: { program: leaky, arguments: [300] } }
    returns: ["r.count == 1", "r.sources == ['systemd > leaky (in leaky.service)']"]
