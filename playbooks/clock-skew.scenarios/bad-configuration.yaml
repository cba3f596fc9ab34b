description: A chronyd that refuses its configuration is not started
extends: healthy.yaml

answers:
  - task: Read the clock and chrony
    hosts: ncn-w001
    result: { state: stopped, source: null, config_error: Invalid directive at line 3 in file /etc/chrony.conf }

expect:
  exit: 1
  findings: []
  changed: []
  failed:
    - { task: Check that a stopped chronyd can start, hosts: ncn-w001, says: "Mend its configuration first: Invalid directive" }
