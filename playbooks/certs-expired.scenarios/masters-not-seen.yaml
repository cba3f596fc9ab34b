description: A run on a worker alone says that the cluster's certificates were not looked at
extends: healthy.yaml
flags: { limit: ncn-w001 }

expect:
  exit: 0
  findings: []
  changed: []
  ran: [Say that the cluster's certificates were not seen]
  not_ran: [Say that there is no such cluster]
