cases:
  refreshes only those that held the same rights:
    given: |
      make() { name=$1 days=$2 subject=$3; shift 3; openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc \
        -days "$days" -subj "/CN=$subject" -keyout "$name.key" -out "$name.crt" "$@" 2>/dev/null; }
      make ca 900 kubernetes; make other-ca 900 kubernetes
      make old 9 admin -CA ca.crt -CAkey ca.key; make new 365 admin -CA ca.crt -CAkey ca.key
      make viewer 9 viewer -CA ca.crt -CAkey ca.key; make foreign 9 admin -CA other-ca.crt -CAkey other-ca.key
      config() {
        echo "{ current-context: c, contexts: [{ name: c, context: { cluster: k, user: u } }], users: [{ name: u, user: { $2 } }],
          clusters: [{ name: k, cluster: { server: $1, certificate-authority-data: $(base64 -w0 ca.crt) } }] }" > "$1.conf"
      }
      embed() { config "$1" "client-certificate-data: $(base64 -w0 "$2.crt"), client-key-data: $(base64 -w0 "$3.key")"; }
      for name in old new viewer foreign; do embed $name $name $name; done
      embed keyless old viewer
      cat old.crt old.key > both.pem; config named 'client-certificate: both.pem, client-key: both.pem'
      sha256sum viewer.conf foreign.conf keyless.conf named.conf > untouched
    task:
      kubeconfig_refresh:
        paths: [/case/old.conf, /case/named.conf, /case/viewer.conf, /case/foreign.conf, /case/keyless.conf, /case/none.conf]
        source: "{{ lookup('pipe', 'ssh ' ~ inventory_hostname ~ ' cat /case/new.conf') }}"
    returns: ["r.refreshed == ['/case/old.conf', '/case/named.conf']"]
    leaves: |
      sha256sum -c untouched; test ! -e none.conf
      sed 's/server: new/server: old/' new.conf | cmp - old.conf
      cat new.crt new.key | cmp - both.pem
