cases:
  writes what kubeadm made of a copy:
    # A stand-in for kubeadm, whose fifth argument is its root.
    given: |
      cat > kubeadm <<'END'
      #!/bin/sh -e
      cd "$5/etc/kubernetes/pki"
      openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days "${DAYS:-365}" -subj /CN=kube-apiserver \
        -CA ca.crt -CAkey ca.key -keyout apiserver.key -out apiserver.crt 2>/dev/null
      END
      chmod +x kubeadm; mkdir -p /etc/kubernetes/pki
      openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 900 -subj /CN=kubernetes \
        -keyout /etc/kubernetes/pki/ca.key -out /etc/kubernetes/pki/ca.crt 2>/dev/null
      DAYS=9 ./kubeadm
    finally: rm -r /etc/kubernetes
    task:
      kubeadm_renew: {}
      environment: { PATH: "/case:/usr/bin" }
    returns: ["r.renewed == ['/etc/kubernetes/pki/apiserver.crt']"]
    leaves: |
      cd /etc/kubernetes/pki
      openssl x509 -in apiserver.crt -checkend 30000000
      test "$(openssl x509 -in apiserver.crt -noout -pubkey)" = "$(openssl pkey -in apiserver.key -pubout)"
      test "$(stat -c %a apiserver.key)" = 600
