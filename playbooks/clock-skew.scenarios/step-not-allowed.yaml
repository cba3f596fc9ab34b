description: Any answer but "step" leaves the clock as it is
extends: incident.yaml

answers:
  - task: Ask whether the clock may be stepped
    result: { user_input: "yes" }

expect:
  exit: 1
  failed: [{ task: Check that the step is allowed, hosts: ncn-w001, says: Nobody has allowed that }]
  changed: [{ task: Start chronyd anew, hosts: ncn-m002 }]
  rolled_back: []
