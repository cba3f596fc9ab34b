# Sets latest. New pods on bad or empty records never get ready, and the old ones may still have good ones.
- name: Read Unbound again
  unbound_status:
    resolver: "{{ resolver }}"
    lookup: "{{ internal_name }}"
    hung_after: "{{ hung_after }}"
    forwarders: "{{ forwarders }}"
    kubeconfig: "{{ kubeconfig }}"
  register: latest
  guard: true

- name: Check that new pods would have good records
  assert:
    that: latest.records.state == 'good'
    fail_msg: "{{ latest.faults | join('. ') }}. So the pods are not restarted."
    quiet: true
  guard: true
