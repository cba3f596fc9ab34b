cases:
  finds a service whose certificate is of another authority:
    # The stand-in for kubectl lists two configurations with one service, which is a real TLS listener.
    given: |
      for name in own other; do
        openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=$name \
          -keyout $name.key -out $name.crt 2>/dev/null
        jq -n --arg name $name --arg ca "$(base64 -w0 $name.crt)" '{
          metadata: { name: $name, uid: "u", resourceVersion: "7" },
          webhooks: [{ clientConfig: { caBundle: $ca, service: { name: "hook", namespace: "n", port: 8443 } } }] }'
      done | jq -s '{ items: . }' > list
      cat > kubectl <<'END'
      #!/bin/sh
      case $* in
        */validating*) cat /case/list ;;
        */namespaces/n/services/hook\ *) echo '{"spec": {"clusterIP": "127.0.0.1"}}' ;;
        *) echo '{"items": []}' ;;
      esac
      END
      chmod +x kubectl
      systemd-run -q --unit hook -p StandardOutput=null -p StandardError=null \
        openssl s_server -www -accept 127.0.0.1:8443 -cert /case/own.crt -key /case/own.key
      until ss -Hltn sport = :8443 | grep -q .; do sleep 0.05; done
    finally: systemctl stop hook
    task: { webhooks: { kubectl: /case/kubectl } }
    returns:
      - "r.configurations | map(attribute='state') | list == ['trusted', 'stale']"
      - "(r.stale[0].manifest | from_json).metadata == {'name': 'other'}"
