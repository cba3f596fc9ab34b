description: A storage node does not answer, so no second host goes down
extends: healthy.yaml

answers:
  - task: Look at the other masters and storage nodes
    item: ncn-s001
    replace: true
    result: { answered: false, cause: No route to host }

expect:
  exit: 1
  changed: []
  failed:
    - { task: "Check that they are up, and that none is the installer", says: [ncn-s001 does not answer, No route to host] }
