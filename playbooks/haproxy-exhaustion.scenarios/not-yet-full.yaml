description: The processes are killed before HAProxy is full, and its limit stays
extends: incident.yaml
inputs: { kill_all: true }

answers:
  - task: Read HAProxy's limits and counters
    result: { full: [], full_of_api: [] }
  - task: Kill the stuck kubectl processes
    hosts: ncn-w001
    result: { wrappers_left: [140, 150] }

expect:
  exit: 0
  findings: [{ hosts: ncn-w001, says: "Stuck kubectl processes: 745" }]
  changed:
    - { task: Kill the stuck kubectl processes, hosts: [ncn-m002, ncn-w001], args: { arguments: [] } }
  ran:
    - { task: Name the wrappers that did not end with them, hosts: ncn-w001, says: "PID 140, 150" }
