description: The reload leaves the old limit in force, so that file is restored, the next is left alone, and the kill goes on
extends: incident.yaml

answers:
  - task: Read the live limit back
    result: { limits: { servers of k8s-api: { limit: 250 } } }

expect:
  exit: 1
  failed:
    - { task: Check the live limit, hosts: ncn-m001, says: "a limit of 250, not 2500" }
  changed:
    - { task: Raise maxconn in HAProxy's configuration, hosts: ncn-m001 }
    - { task: Reload HAProxy, hosts: ncn-m001 }
    - { task: Kill the stuck kubectl processes, hosts: [ncn-m002, ncn-w001] }
  rolled_back:
    - { task: Raise maxconn in HAProxy's configuration, hosts: ncn-m001 }
    - { task: Reload HAProxy, hosts: ncn-m001 }
