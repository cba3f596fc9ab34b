cases:
  reads folders, kubeconfigs and ports, and gives no key:
    given: |
      make() { name=$1 days=$2; shift 2; openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc \
        -days "$days" -subj "/CN=$name" -keyout "$name.key" -out "$name.crt" "$@" 2>/dev/null; }
      make ca 900
      make soon 9 -CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE
      mkdir -p 'tls/a b'; cat soon.key soon.crt > 'tls/a b/both.pem'; cp soon.key tls/key.pem
      cat > user.conf <<END
      clusters: [{ name: site, cluster: { certificate-authority: ca.crt } }]
      users:
      - { name: ann, user: { client-certificate-data: $(base64 -w0 soon.crt), client-key-data: $(base64 -w0 soon.key) } }
      - { name: gone, user: { client-certificate: gone.crt } }
      contexts: [{ name: ann, context: { cluster: site, user: ann } }]
      current-context: ann
      END
      systemd-run -q --unit tls -p StandardOutput=null -p StandardError=null \
        openssl s_server -www -accept 127.0.0.1:8443 -cert /case/soon.crt -key /case/soon.key -Verify 1
      until ss -Htln sport = :8443 | grep -q .; do sleep 0.1; done
    finally: systemctl stop tls
    task:
      certificates:
        paths: [/case/tls, /case/none.crt]
        kubeconfigs: [/case/*.conf]
        endpoints: ["127.0.0.1:8443", "127.0.0.1:8444"]
    returns:
      - "r.certificates | map(attribute='kind') | list == ['file', 'client', 'authority', 'served']"
      - "r.due | map(attribute='source') | list == ['/case/tls/a b/both.pem', '/case/user.conf', '127.0.0.1:8443']"
      - "r.due | map(attribute='signed_by') | unique == [r.certificates[2].fingerprint]"
      - "[r.due[1].entry, r.due[1].subject, r.due[1].state] == ['ann', 'CN=soon', 'expiring']"
      - "r.missing == ['/case/none.crt'] and r.silent == ['127.0.0.1:8444 takes no connection'] and r.skew == 0"
      - "r | to_json is not search('PRIVATE|LS0t')"
  names what cannot be read:
    given: |
      printf -- '-----BEGIN CERTIFICATE-----\nMIIB\n' > cut.crt; : > empty.crt; echo 'users: [' > bad.conf
    task:
      certificates: { paths: [/case/cut.crt, /case/empty.crt], kubeconfigs: [/case/bad.conf] }
      failed_when: false
    returns:
      - "r.unreadable[:2] == ['/case/cut.crt holds a damaged certificate', '/case/empty.crt holds no certificate']"
      - "r.unreadable[2] is match('/case/bad.conf.*not valid YAML')"
