cases:
  removes and empties logs until there is room:
    given: |
      mkdir log; mount -t tmpfs -o size=1m small log
      for name in messages.1 gone.log; do yes | head -c 200k >log/$name; done
      yes | head -c 400k >log/messages; yes | head -c 100k >log/other.log
      systemd-run -q --unit holder -p Type=exec -p StandardInput=file:/case/log/gone.log sleep 300
      rm log/gone.log
    finally: systemctl stop holder; umount log; rm -rf /run/log-tails.*
    look: wc -c log/*
    task: { free_logs: { folder: /case/log, below: 20 } }
    returns: ["r.freed | length == 3", "r.left == []", "r.holders == ['holder.service']"]
    leaves: test ! -e log/messages.1; test ! -s log/messages; test -s log/other.log
    except: { undo: the logs are gone }
