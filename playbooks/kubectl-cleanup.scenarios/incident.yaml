description: Old processes are killed only where they were found, and a wrapper that lives on is named
extends: healthy.yaml

answers:
  - task: Count the stuck kubectl processes
    hosts: ncn-w001
    result: { count: 40, sources: [systemd > goss > kubectl (in goss-servers.service)] }
  - task: Kill the stuck kubectl processes
    result: { wrappers_left: [140] }

expect:
  exit: 0
  findings:
    - { hosts: ncn-w001, says: "Stuck kubectl processes: 40, started by systemd > goss" }
  changed:
    - task: Kill the stuck kubectl processes
      hosts: ncn-w001
      args: { program: kubectl, arguments: [rollout, status], min_age: 900, terminal_age: 900, max: 500 }
  ran:
    - { task: Name the wrappers that did not end with them, says: PID 140 started a killed kubectl }
