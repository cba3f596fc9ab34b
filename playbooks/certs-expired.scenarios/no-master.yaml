description: A worker's certificates have expired, and no master is in the run to renew them
extends: incident.yaml
flags: { limit: ncn-w001 }

expect:
  exit: 1
  changed: []
  failed:
    - { task: "Check that a master was seen, which alone knows the cluster's authority", says: no master is in the run }
