# Sets dns.
- name: Read Unbound's answers, records, forwarders and jobs
  unbound_status:
    resolver: "{{ resolver }}"
    lookup: "{{ internal_name }}"
    hung_after: "{{ hung_after }}"
    forwarders: "{{ forwarders }}"
    kubeconfig: "{{ kubeconfig }}"
  register: dns
