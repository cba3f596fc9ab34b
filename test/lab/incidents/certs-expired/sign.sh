#!/bin/sh
# sign.sh first | kubelet PERIOD | all PERIOD: has kubeadm sign this master's certificates, to last as long as given.
set -eu
cd /etc/kubernetes
config() {
  cat >/run/kubeadm.yaml <<END
apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
localAPIEndpoint: { advertiseAddress: $(hostname -I | cut -d ' ' -f 1) }
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v1.34.0
encryptionAlgorithm: ECDSA-P256
certificateValidityPeriod: $1
END
}

# Once it has rotated its certificate, a kubelet keeps it and its key in one file, behind a link.
kubelet() {
  mkdir -p /var/lib/kubelet/pki
  pem=/var/lib/kubelet/pki/kubelet-client-current.pem
  ln -sf kubelet-client-first.pem $pem
  made=$(kubeadm kubeconfig user --config /run/kubeadm.yaml --validity-period "$period" \
    --org system:nodes --client-name "system:node:$(hostname)")
  umask 077
  for part in certificate key; do echo "$made" | sed -n "s/.*client-$part-data: //p" | base64 -d; done >$pem
  echo "$made" | sed "s|\(client-[a-z]*\)-data: .*|\1: $pem|" >kubelet.conf
}

period=${2:-8760h}
config "$period"
case $1 in
  first)
    for name in controller-manager scheduler; do kubeadm init phase kubeconfig $name --config /run/kubeadm.yaml; done
    [ ! -d manifests ] || kubelet
    ;;
  kubelet) kubelet ;;
  all) kubeadm certs renew all --config /run/kubeadm.yaml ;;
esac
