description: A hung job is deleted, records that cannot be decoded are emptied and written again, and the pods are restarted
extends: healthy.yaml

answers:
  - task: Read Unbound's answers, records, forwarders and jobs
    attempts:
      - &broken
        resolves: false
        faults: [Unbound's records are unreadable, The job cray-dns-unbound-manager-2931 has been running for 3h]
        records:
          state: unreadable
          patch: &empty
            - { op: test, path: /binaryData/records.json.gz, value: H4sI }
            - { op: replace, path: /binaryData/records.json.gz, value: H4sIAAAAAAAAA4uOBQApu0wNAgAAAA== }
        manager: { hung: [{ name: cray-dns-unbound-manager-2931, uid: 4f932404 }] }
      - *broken
      - resolves: false
        faults: [&silent "10.92.100.225 gives no answer for api-gw-service-nmn.local, though the records have it. Pods ready: 0 of 2"]
  - task: Delete the hung jobs
    undo: irreversible
  - task: [Empty the records that cannot be decoded, Restart Unbound]
  - task: Run the manager
    result: { result: { metadata: { name: cray-dns-unbound-manager-runbook-mzmwl } } }
  - task: Wait for it to end
    attempts:
      - resources: [{ status: { active: 1 } }]
      - resources: [{ status: { succeeded: 1 } }]
  - task: Read Unbound again
    result: { records: { state: good }, faults: [*silent] }
  - task: Look the name up, three times in a row
    result: { resolves: true, faults: [], remarks: ["The forwarder 172.30.84.41 does not answer this host, but Unbound copes."] }

expect:
  exit: 0
  findings: [records are unreadable, has been running for 3h]
  changed:
    - task: Delete the hung jobs
      hosts: ncn-m001
      args: { name: cray-dns-unbound-manager-2931, delete_options: { preconditions: { uid: 4f932404 } } }
    - { task: Empty the records that cannot be decoded, args: { name: cray-dns-unbound, patch: *empty } }
    - { task: Run the manager, args: { definition: { spec: { backoffLimit: 0, activeDeadlineSeconds: 600 } } } }
    - { task: Restart Unbound, hosts: ncn-m001, args: { name: cray-dns-unbound } }
  ran:
    - { task: Wait for it to end, attempts: 2, args: { name: cray-dns-unbound-manager-runbook-mzmwl } }
    - { task: "Look the name up, three times in a row", attempts: 3 }
    - { task: Say what else is odd, play: Verify, says: 172.30.84.41 }
