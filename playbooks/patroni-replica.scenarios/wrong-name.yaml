description: A misspelt cluster is not taken for a healthy one
extends: no-patroni.yaml
inputs: { cluster: keycloak }

expect:
  exit: 1
  changed: []
  failed:
    - { task: Check that the named cluster is there, hosts: ncn-m001, says: no Patroni cluster named keycloak }
