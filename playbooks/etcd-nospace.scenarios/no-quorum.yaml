description: Without a quorum the alarms are not known, so the run does not say that there are none
extends: healthy.yaml

answers:
  - { task: Ask etcd's members, result: { no_quorum: etcd has lost its quorum. It takes 2 of 3 members } }

expect:
  exit: 1
  changed: []
  failed:
    - { task: "Check that etcd has a quorum, without which its alarms are not known", hosts: masters, says: has lost its quorum }
