description: A new member that crashes fails the run, and nothing is undone
extends: incident.yaml

answers:
  - task: Wait until it serves or crashes
    play: Replace the member
    result:
      fault: ncn-m003 was added, and has not started. It has crashed.
      own: { healthy: false }
      unit: { running: false, crashed: true, run: 5ddd215e }

expect:
  exit: 1
  failed: [{ task: Check that the new member serves, hosts: ncn-m003, says: It has crashed }]
  not_ran: [Wait until every member serves]
  rolled_back: []
