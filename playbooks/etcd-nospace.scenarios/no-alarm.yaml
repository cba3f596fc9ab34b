description: Under --force with no alarm the history stays, and the run names what it could not look at
extends: healthy.yaml
flags: { force: true }

answers:
  - task: Ask etcd's members
    result:
      members:
        - { name: ncn-m001, answers: true, learner: false, quota: null }
        - { name: ncn-m002, answers: true, learner: false, quota: 2147483648 }
        - { name: ncn-m003, answers: true, learner: false, quota: 2147483648 }
  - task: Look for kubectl
    result: { usable: false }

expect:
  exit: 1
  changed: []
  ran:
    - { task: Say whose quota is not known, says: The quota of ncn-m001 could not be read }
    - { task: Say what was not looked at, says: no host of this run has kubectl }
  failed:
    - { task: Check that the alarm is raised or the quota is reached, hosts: masters, says: so the history stays }
