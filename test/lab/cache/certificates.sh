#!/bin/sh
# certificates.sh BASE VIP NAME=ADDRESS...: the authorities and certificates of a cluster with these masters.
base=$CACHE/$1/root
shift
mount --bind . "$base/mnt"
mount --bind /dev "$base/dev"
chroot "$base" /bin/sh -eus "$@" <<'END'
cd /mnt
vip=$1
shift
certify() {
  file=$1 subject=$2
  shift 2
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 3650 \
    -keyout "$file.key" -out "$file.crt" -subj "$subject" "$@"
}
issue() {
  certify "$2" "$3" -CA "$1.crt" -CAkey "$1.key" -addext basicConstraints=CA:FALSE \
    -addext extendedKeyUsage=serverAuth,clientAuth ${4:+-addext "subjectAltName=$4"}
}
certify ca /CN=kubernetes
certify etcd-ca /CN=etcd-ca
certify front-proxy-ca /CN=front-proxy-ca
certify sa /CN=service-accounts
issue ca admin /O=system:masters/CN=kubernetes-admin
issue etcd-ca etcd-client /CN=kube-apiserver-etcd-client
issue etcd-ca etcd-healthcheck /CN=kube-etcd-healthcheck-client
issue front-proxy-ca front-proxy-client /CN=front-proxy-client
issue ca kubelet-client /O=system:masters/CN=kube-apiserver-kubelet-client
for master; do
  name=${master%=*} address=${master#*=}
  issue ca "apiserver-$name" /CN=kube-apiserver "DNS:$name,DNS:kubeapi-vip,DNS:kubernetes,IP:$address,IP:$vip,IP:10.16.0.1"
  issue etcd-ca "etcd-$name" "/CN=$name" "DNS:$name,DNS:localhost,IP:$address,IP:127.0.0.1"
done
END
