cases:
  rebuilds a replica that does not start:
    # Stand-ins for kubectl and for a pod's programs. The playbook's tests use the real ones.
    given: |
      mkdir bin data; touch config; echo 'start failed' > state
      jq -n '{ items: [range(2) | {
        metadata: { namespace: "n", name: "db-\(.)", uid: "u", labels: { "cluster-name": "db" } },
        spec: { containers: [{ name: "postgres" }] },
        status: { phase: "Running", podIP: "pod\(.)", containerStatuses: [{ name: "postgres", state: { running: {} } }] } }] }' > pods
      cat > kubectl <<'END'
      #!/bin/sh
      case $2 in
        current-context) echo lab ;;
        get) if [ "$3" = --raw ]; then cat /case/pods; else echo u; fi ;;
        exec) shift 8; PGDATA=/case/data PATH=/case/bin:$PATH exec "$@" ;;
      esac
      END
      cat > bin/curl <<'END'
      #!/bin/sh
      for word; do
        case $word in
          */cluster) printf '{"members": [{"name": "db-0", "role": "leader"}, {"name": "db-1", "role": "replica"}]}' ;;
          *pod0:*) printf '{"state": "running", "role": "master", "xlog": {"location": 9}, "patroni": {"scope": "db"}}' ;;
          *pod1:*) printf '{"state": "%s", "role": "replica", "patroni": {"scope": "db"}}' "$(cat /case/state)" ;;
          *) continue ;;
        esac
        printf '\t%s\n' "$word"
      done
      END
      printf '#!/bin/sh\necho 1000\n' > bin/psql
      printf '#!/bin/sh\necho creating replica > /case/state; echo Success: reinitialize\n' > bin/patronictl
      chmod +x kubectl bin/*
    task:
      patroni_reinit: { namespace: "n", cluster: db, member: db-1, observe: 0, kubeconfig: /case/config, kubectl: /case/kubectl }
    returns: ["r.leader == 'db-0'"]
    leaves: grep -q creating state
    except: { undo: the old copy is erased }
