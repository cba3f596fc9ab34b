#!/bin/sh
# reset.sh: takes away every package, and puts the repositories back as set-up.sh left them.
set -eu
cd /
rm -rf etc/apt etc/zypp etc/yum.repos.d var/lib/apt var/lib/dpkg var/lib/rpm var/lib/zypp var/lib/dnf srv/packages/* \
  var/cache/apt/archives/*.deb var/cache/apt/*.bin var/cache/zypp var/cache/dnf etc/demo.conf* opt/demo* opt/core opt/tool opt/extra \
  opt/successor opt/orphan opt/single opt/fails-* opt/waits run/mended run/waiting run/go
tar -xf srv/pristine.tar
