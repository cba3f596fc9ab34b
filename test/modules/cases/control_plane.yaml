cases:
  finds a server that has not loaded its renewed certificate:
    # openssl stands in for the API server.
    given: |
      mkdir -p /etc/kubernetes/pki; cd /etc/kubernetes/pki
      make() { name=$1 days=$2; shift 2; openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc \
        -days "$days" -subj "/CN=$name" -keyout "$name.key" -out "$name.crt" "$@" 2>/dev/null; }
      make ca 900
      make apiserver 9 -CA ca.crt -CAkey ca.key
      systemd-run -q --unit kube-apiserver -p StandardOutput=null -p StandardError=null \
        openssl s_server -www -accept 127.0.0.1:6443 -cert "$PWD/apiserver.crt" -key "$PWD/apiserver.key"
      until ss -Htln sport = :6443 | grep -q .; do sleep 0.1; done
      sleep 0.1; make apiserver 365 -CA ca.crt -CAkey ca.key
    finally: systemctl stop kube-apiserver; rm -r /etc/kubernetes
    task: { control_plane: {} }
    returns:
      - "r.findings | length == 1 and r.findings[0] is match('kube-apiserver serves a certificate that expires on')"
      - "r.obstacles == [] and r.components['kube-apiserver'].kind == 'unit'"
      - "r.components['kube-apiserver'].newer_files == ['/etc/kubernetes/pki/apiserver.crt']"
  says that a host has none:
    task: { control_plane: {} }
    returns: ["not r.present and r.findings == []"]
