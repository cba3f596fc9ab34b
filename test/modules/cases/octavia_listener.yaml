cases:
  raises the lower timeout:
    # A stand-in for the openstack command.
    given: |
      echo 'PATH=/case:$PATH' > openrc; printf '%s\n' 900000 50000 > timeouts
      cat > openstack <<'END'
      #!/bin/sh
      { read -r client; read -r member; } < /case/timeouts
      case "$*" in
        *" list "*) echo '[{ "id": "api", "protocol_port": 6443 }]' ;;
        *" set "*) printf '%s\n' "$5" "$7" > /case/timeouts ;;
        *provisioning_status) echo ACTIVE ;;
        *timeout_member_data) cat /case/timeouts ;;
        *listener*) echo '{ "id": "api", "name": "", "protocol_port": 6443, "loadbalancers": "lb",
          "timeout_client_data": '$client', "timeout_member_data": '$member' }' ;;
        *) echo '{ "id": "lb", "provider": "amphora", "provisioning_status": "ACTIVE", "vip_address": "10.252.1.2" }' ;;
      esac
      END
      chmod +x openstack
    task: { octavia_listener: { ports: [6443], raise_to: 500000, openrc: /case/openrc } }
    returns: [r.lowest == 50000, "r.endpoint == '10.252.1.2:6443'"]
    leaves: test "$(xargs < timeouts)" = '900000 500000'
