# The ceph command is a stand-in here, and real in test/playbooks/ceph-health/.
cases:
  saves and archives only the crash that is named:
    given: |
      cat > ceph <<'END'
      #!/bin/sh
      case $2 in
        ls-new) if [ -e /case/archived ]; then echo '[{"crash_id":"b"}]'; else echo '[{"crash_id":"a"},{"crash_id":"b"}]'; fi ;;
        info) echo "report of $3" ;;
        archive) echo "$3" >> /case/archived ;;
      esac
      END
      chmod +x ceph
    task: { ceph_archive: { ids: [a], folder: /case/reports }, environment: { PATH: "/case:/usr/bin" } }
    leaves: test "$(cat archived reports/* | xargs)" = "a report of a"
    except: { undo: Ceph cannot make a crash new again }
