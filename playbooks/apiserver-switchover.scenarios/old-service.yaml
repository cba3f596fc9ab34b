description: One master's routes service knows no downfiles and the other has none, so nothing is changed
extends: incident.yaml

answers:
  - task: &reads [Read the routes of the virtual IP, "Read the routes again, since the state may have changed"]
    hosts: master-0
    result: { downfile: null }
  - task: *reads
    hosts: master-1
    replace: true
    result: { installed: false }

expect:
  exit: 1
  findings: [{ hosts: master-0, says: has no folder for downfiles }]
  changed: []
  ran:
    - { task: Say that there are none, hosts: master-1 }
  failed:
    - { task: Check that the routes service knows downfiles, hosts: master-0, says: Upgrade to OpenShift 4.5 }
    - { task: Check that the routes service knows downfiles, hosts: master-1, says: no OpenShift master on GCP }
