#!/bin/sh
# Stand-in for the amphora's agent. amphora-agent ID takes a haproxy.cfg on its input, and has haproxy-ID serve it.
set -eu
folder=/var/lib/octavia/$1
options="-f $folder/haproxy.cfg -f /var/lib/octavia/haproxy-default-user-group.conf -L peer-$(hostname)"

mkdir -p "$folder"
cat >"$folder/haproxy.cfg"
if systemctl is-active --quiet "haproxy-$1"; then
  worker() { echo show info | /opt/socat stdio "$folder.sock" | grep ^Pid; }
  old=$(worker)
  systemctl reload "haproxy-$1"
  until new=$(worker) && [ "$new" != "$old" ]; do sleep 0.05; done
else
  exec systemd-run --quiet --collect --unit "haproxy-$1" --property Type=notify \
    --property "ExecReload=/usr/sbin/haproxy -c -q $options" --property "ExecReload=/bin/kill -USR2 \$MAINPID" \
    sh -c "exec ip netns exec amphora-haproxy /usr/sbin/haproxy -Ws $options"
fi
