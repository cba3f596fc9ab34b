description: Young processes are spared, and the run says how to take them too
hosts:
  masters: [ncn-m001]
  workers: [ncn-w001]

answers:
  - task: Count the stuck kubectl processes
    result: { count: 0, young: 0, sources: [] }
  - task: Count the stuck kubectl processes
    hosts: ncn-m001
    result: { young: 2 }

expect:
  exit: 0
  findings: []
  changed: []
  ran:
    - { task: Say how to take the young ones too, hosts: ncn-m001, says: 2 are spared for their age }
