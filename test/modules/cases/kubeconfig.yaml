cases:
  points a copy at the first server that answers:
    # The stand-in for kubectl finds one API server ready.
    given: |
      printf '#!/bin/sh\n[ "$4" = https://127.0.0.3:6443 ]\n' > kubectl; chmod +x kubectl
      mkdir etc; cat > etc/admin.conf <<END
      clusters:
      - { name: other, cluster: { server: "https://other" } }
      - { name: site, cluster: { server: "https://vip:6442", certificate-authority: ca.crt } }
      contexts:
      - { name: admin, context: { cluster: site } }
      current-context: admin
      END
    task:
      kubeconfig:
        src: /case/etc/admin.conf
        dest: /case/direct.conf
        hosts: [127.0.0.2, 127.0.0.3]
        kubectl: /case/kubectl
    returns: ["r.server == 'https://127.0.0.3:6443'", "r.previous == 'https://vip:6442'"]
    leaves: |
      test "$(stat -c %a direct.conf)" = 600
      for kept in https://other https://127.0.0.3:6443 /case/etc/ca.crt; do grep -q "$kept" direct.conf; done
