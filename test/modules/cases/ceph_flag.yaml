# The ceph command is a stand-in here, and real in test/playbooks/ceph-health/.
cases:
  sets a flag:
    given: |
      echo sortbitwise > flags
      cat > ceph <<'END'
      #!/bin/sh
      case $2 in
        dump) printf 'epoch 24\nflags %s\ncrush_version 5\n' "$(cat /case/flags)" ;;
        set) echo "$3,sortbitwise" > /case/flags ;;
        unset) echo sortbitwise > /case/flags ;;
      esac
      END
      chmod +x ceph
    task: { ceph_flag: { name: noout }, environment: { PATH: "/case:/usr/bin" } }
    returns: [r.before == 'unset']
    leaves: test "$(cat flags)" = noout,sortbitwise
