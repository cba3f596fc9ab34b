description: No alarm is raised and a quota cannot be read, so the run does not say that there is nothing to fix
extends: healthy.yaml

answers:
  - task: Ask etcd's members
    result: { members: [{ name: ncn-m001, answers: true, learner: false, quota: null }] }

expect:
  exit: 1
  changed: []
  ran: [{ task: Say whose quota is not known, says: The quota of ncn-m001 could not be read }]
