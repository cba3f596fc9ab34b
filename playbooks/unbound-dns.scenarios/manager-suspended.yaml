description: A manager that somebody has suspended is not run
extends: incident.yaml

answers:
  - task: Read Unbound's answers, records, forwarders and jobs
    result: { manager: { suspended: true } }

expect:
  exit: 1
  changed: []
  failed:
    - { task: Check that the manager may run, says: cray-dns-unbound-manager is suspended }
