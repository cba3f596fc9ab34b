description: Where there is no Unbound, --force changes nothing
extends: no-unbound.yaml
flags: { force: true }

expect:
  exit: 1
  changed: []
  failed:
    - { task: Check that there is an Unbound, says: The cluster has no cray-dns-unbound }
