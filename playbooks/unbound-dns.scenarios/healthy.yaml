description: Unbound resolves, so a silent forwarder is only named
hosts:
  masters: [ncn-m001, ncn-m002]

answers:
  - task: Find the masters that answer
  - task: Read Unbound's answers, records, forwarders and jobs
    result:
      present: true
      kubeconfig: /etc/kubernetes/admin.conf
      resolves: true
      faults: []
      obstacle: null
      remarks: ["The forwarder 172.30.84.41 does not answer this host, but Unbound copes."]
      records: { state: good, patch: [] }
      forwarding: { dead: [], useless: [], patch: [] }
      manager:
        name: cray-dns-unbound-manager
        suspended: false
        hung: []
        job: { template: { spec: { containers: [{ name: manager }] } } }

expect:
  exit: 0
  findings: []
  changed: []
  ran:
    - { task: "Read Unbound's answers, records, forwarders and jobs", hosts: ncn-m001 }
    - { task: Say what else is odd, says: Unbound copes }
