description: The connections outlast the kill, so the run fails and says what else to kill
extends: limit-stays.yaml
inputs: { settle: 4s }

answers:
  - task: Wait for half of the connections to close
    result: { limits: { servers of k8s-api: { held: 250 } } }

expect:
  exit: 1
  changed: [Kill the stuck kubectl processes]
  failed:
    - { task: Wait for half of the connections to close, hosts: ncn-m001, attempts: 3 }
    - { task: Check that the kill freed HAProxy, hosts: ncn-m001, says: -e kill_all=true }
