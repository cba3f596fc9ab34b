description: A cluster without the chart is said to have no Unbound
extends: healthy.yaml

answers:
  - task: Read Unbound's answers, records, forwarders and jobs
    replace: true
    result: { present: false, absence: The cluster has no cray-dns-unbound. }

expect:
  exit: 0
  findings: []
  changed: []
  ran:
    - { task: Say that there is no Unbound, says: The cluster has no cray-dns-unbound }
