description: The BMC says that the node is off, so its pod is deleted by its UID, and the new one is waited for
extends: healthy.yaml
inputs: { bmc_password: made-up-password }

answers:
  - { task: Look at the host, hosts: ncn-w002, result: { answered: false, present: false, machine: null } }
  - task: See which hosts answer
    result:
      machine: { hostname: ncn-m001, machine_id: 8755c220, uuid: "", boot_id: "", started: "", addresses: [10.252.1.21] }
  - task: See which hosts answer
    item: ncn-w001
    result: { machine: { hostname: ncn-w001, machine_id: 5a78191a, addresses: [10.252.1.22] } }
  - { task: See which hosts answer, item: ncn-w002, result: { machine: null } }
  - task: Read the nodes through the first master that answers
    result:
      nodes:
        - name: ncn-w002
          ready: false
          silent: true
          out_of_service: false
          answers_as: []
          addresses: [10.252.1.23]
          movable: []
          terminating:
            - uid: 6f1c2b7e
              text: services/db-0 (of StatefulSet db)
              definition: &pod { apiVersion: v1, kind: Pod, metadata: { namespace: services, name: db-0, uid: 6f1c2b7e } }
              held: false
              comes_back: true
  # The nodes are read for the proof, and again at the end.
  - task: Read the nodes through the first master that answers
    play: Free the pods
    attempts: [{}, &freed { nodes: [{ name: ncn-w002, terminating: [] }] }]
  - { task: Ask the BMCs, result: { state: "off" } }
  - { task: Delete their Terminating pods by force, undo: irreversible }
  - task: Wait for each StatefulSet's new pod
  - { task: Give finalizers time, result: *freed }

expect:
  exit: 0
  findings: ["The node ncn-w002 is silent, and its pods stay Terminating: services/db-0"]
  changed:
    - task: Delete their Terminating pods by force
      args: { state: absent, definition: [*pod], match_uid: true, delete_options: { gracePeriodSeconds: 0 } }
  ran:
    - { task: Ask the BMCs, args: { name: ncn-w002-mgmt, user: root } }
    - { task: Check that they are proven off, says: "ncn-w002 is off: its BMC says so" }
    - { task: Wait for each StatefulSet's new pod, args: { namespace: services, name: db-0, wait_timeout: 480 } }
    - Check that no pod is still stuck
