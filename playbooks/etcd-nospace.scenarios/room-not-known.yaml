description: The alarm is disarmed although no quota can be read, and the run then fails
extends: incident.yaml

answers:
  - task: Wait until every member serves
    result: { fill: 0, members: [{ name: ncn-m001, quota: null }] }

expect:
  exit: 1
  ran:
    - { task: Say whose room is not known, says: The quota of ncn-m001 could not be read }
    - Disarm the alarm
    - Check that the alarm stays away
