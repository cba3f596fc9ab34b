#!/bin/sh
# import-image.sh NAME...: gives containerd one image of the host's static busybox, under these names.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p root/bin root/etc
mkdir -m 1777 root/tmp
cp /usr/bin/busybox root/bin/
busybox --list | grep -vx busybox | sed 's|^|root/bin/|' |
  python3 -c 'import os, sys; [os.symlink("busybox", name) for name in sys.stdin.read().split()]'
echo 'root:x:0:0::/:/bin/sh' >root/etc/passwd
echo 'root:x:0:' >root/etc/group
tar -cf layer.tar --sort=name --mtime=@0 -C root .

# Process 1 ignores a signal that it does not trap, and its pod would then take 30 s to go.
jq -n --arg architecture "$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')" \
  --arg layer "sha256:$(sha256sum layer.tar | cut -d ' ' -f 1)" '{
    $architecture,
    os: "linux",
    config: { Env: ["PATH=/bin"], Cmd: ["sh", "-c", "trap \"exit 0\" TERM INT; sleep infinity & wait"] },
    rootfs: { type: "layers", diff_ids: [$layer] }
  }' >config.json
jq -n '[{ Config: "config.json", Layers: ["layer.tar"], RepoTags: $ARGS.positional }]' --args "$@" >manifest.json
tar -cf - manifest.json config.json layer.tar | ctr -n k8s.io images import --snapshotter native -
