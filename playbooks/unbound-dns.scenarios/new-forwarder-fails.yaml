description: The new forwarder stops answering while the manager runs, so the pods stay
extends: incident.yaml
inputs: { forwarders: [172.30.84.50] }

answers:
  - task: Read Unbound's answers, records, forwarders and jobs
    play: Mend the records
    attempts: [{}, { forwarding: { useless: [172.30.84.50] } }]

expect:
  exit: 1
  changed: [Delete the hung jobs, Empty the records that cannot be decoded, Run the manager]
  failed:
    - { task: Check that the new forwarders work, says: 172.30.84.50 resolves no name }
