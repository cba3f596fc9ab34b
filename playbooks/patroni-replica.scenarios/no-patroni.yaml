description: A cluster with no Patroni is said to have none
extends: healthy.yaml

answers:
  - task: Ask every member for its role, its leader and its lag
    result: { present: false }

expect:
  exit: 0
  findings: []
  changed: []
  ran:
    - { task: Say that there is no Patroni, hosts: masters, says: No pod is labelled application=spilo }
