# Takes dns. New pods on bad or empty records never get ready, and the old ones may still have good ones.
- name: Check that new pods would have good records
  assert:
    that: dns.records.state == 'good'
    fail_msg: "{{ dns.faults | join('. ') }}. So the pods are not restarted."
    quiet: true

- name: Change the forwarders
  k8s_json_patch: { kind: ConfigMap, namespace: services, name: cray-dns-unbound, patch: "{{ dns.forwarding.patch }}" }
  when: dns.forwarding.dead != []

- name: Restart Unbound
  k8s_restart: { namespace: services, name: cray-dns-unbound, wait_timeout: "{{ settle }}" }
