description: The pods of a node that was seen to be off are freed, and the run fails for those that stay
extends: incident.yaml
inputs: { bmc_password: "", powered_off: [ncn-w002] }

answers:
  - task: Read the nodes through the first master that answers
    result:
      nodes:
        - &alive
          { name: ncn-w001, silent: true, answers_as: [ncn-w001], movable: [], terminating: [{ text: services/db-1 }] }
        - name: ncn-w002
          ready: false
          silent: true
          out_of_service: false
          answers_as: []
          movable: []
          terminating:
            - uid: 91d04a3c
              text: services/web-x7k2p
              definition: &pod { apiVersion: v1, kind: Pod, metadata: { namespace: services, name: web-x7k2p, uid: 91d04a3c } }
              held: false
              comes_back: false
  - task: Read the nodes through the first master that answers
    play: Free the pods
    attempts: [{}, { nodes: [*alive] }]

expect:
  exit: 1
  findings: [The node ncn-w002 is silent]
  changed: [{ task: Delete their Terminating pods by force, args: { definition: [*pod] } }]
  ran:
    - { task: Name the pods that cannot be freed, says: it answers as ncn-w001 }
    - { task: Check that they are proven off, says: "ncn-w002 is off: you say so" }
  not_ran: [Wait for each StatefulSet's new pod]
  failed: [{ task: Check that no pod is still stuck, says: "Still Terminating: services/db-1" }]
