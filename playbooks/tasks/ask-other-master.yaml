# Adds the master in `item` to `serving` if its API server is ready.
- name: Ask the API server on {{ item }}
  uri: { url: "https://localhost:6443/readyz", validate_certs: false, use_proxy: false, timeout: 5 }
  delegate_to: "{{ item }}"
  register: asked
  failed_when: false
  ignore_unreachable: true

- name: Count it
  set_fact: { serving: "{{ serving + [item] }}" }
  when: asked.status | default(0) == 200
