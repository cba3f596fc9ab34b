description: A host with more than max_kills fails the run, and does not hold up the others
extends: incident.yaml
inputs: { max_kills: 30 }

answers:
  - task: Count the stuck kubectl processes
    hosts: ncn-m001
    result: { count: 3, sources: [systemd > goss > kubectl (in goss-servers.service)] }
  - task: Kill the stuck kubectl processes
    hosts: ncn-w001
    replace: true
    result:
      failed: true
      msg: '"kubectl rollout status" matches 40 processes, above the limit of 30, so none was killed'

expect:
  exit: 1
  failed:
    - { task: Kill the stuck kubectl processes, hosts: ncn-w001, args: { max: 30 } }
  changed:
    - { task: Kill the stuck kubectl processes, hosts: ncn-m001 }
