description: The others are started without a member that is left out, and the run fails since it may hold the address too
extends: incident.yaml
flags: { limit: ncn-m001 }

expect:
  exit: 1
  changed: [Start HAProxy, Start keepalived]
  ran: [{ task: Say what could not be seen, says: ncn-m002 may hold 10.252.1.2 too }]
  failed: [{ task: Check that every member was seen, says: Run this again with every member }]
  rolled_back: []
