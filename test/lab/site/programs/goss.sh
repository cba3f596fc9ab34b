#!/bin/bash
# Stand-in for `goss serve`: starts the weave-net check once for each line written to its pipe, and
# like goss never ends one.
mkfifo /run/goss/checks
systemd-notify --ready
while read -r _; do
  /opt/cray/tests/install/ncn/scripts/log_run.sh -l k8s_check_weave_net_daemon_set \
    /usr/bin/kubectl rollout status -n kube-system daemonset.apps/weave-net </dev/null &
done <>/run/goss/checks
