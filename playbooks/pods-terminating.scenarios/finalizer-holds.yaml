description: A pod that a finalizer keeps after its deletion fails the run, and no new pod is waited for
extends: incident.yaml
inputs: { bmc_password: "", powered_off: [ncn-w002], finalizer_wait: 4s }

answers:
  - task: Give finalizers time
    result: &held
      nodes: [{ name: ncn-w002, terminating: [{ uid: 6f1c2b7e, text: services/db-0 (finalizer example.com/backup) }] }]
  - task: Read the nodes through the first master that answers
    play: Free the pods
    replace: true
    attempts:
      - { answered: true, nodes: [{ name: ncn-w002, ready: false, silent: true, out_of_service: false, answers_as: [] }] }
      - { answered: true, <<: *held }

expect:
  exit: 1
  changed: [Delete their Terminating pods by force]
  not_ran: [Wait for each StatefulSet's new pod]
  failed: [{ task: Check that no pod is still stuck, says: finalizer example.com/backup }]
