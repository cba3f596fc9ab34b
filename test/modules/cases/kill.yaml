cases:
  ends a program's processes:
    given: |
      cp /usr/bin/sleep leaky
      systemd-run -q --unit leaky -p Type=exec /case/leaky 300
    look: pgrep -cx leaky
    task: { kill: { program: leaky } }
    returns: ["r.signalled | length == 1", "r.forced == []"]
    leaves: test "$(pgrep -cx leaky)" = 0
    except: { undo: a process cannot be brought back }
