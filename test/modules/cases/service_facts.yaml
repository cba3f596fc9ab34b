cases:
  lists services:
    given: systemctl start demo
    task: { service_facts: }
    returns: ["ansible_facts.services['demo.service'].state == 'running'"]
