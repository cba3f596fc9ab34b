# Sets etcds, the answers of the hosts that have etcd, serving, the masters whose API server is ready, and
# needs_login, those whose server tells that only to a client that logs in.
- name: Ask etcd's members
  etcd_status:
  delegate_to: "{{ item }}"
  loop: "{{ etcd_hosts }}"
  register: asked

- name: Take the answers
  set_fact: { etcds: "{{ asked.results | selectattr('present') | list }}" }

- name: Check that etcd is healthy
  assert:
    that: troubles == [] and (etcds != [] or unseen == [])
    fail_msg: >-
      {{ 'etcd is not healthy: ' ~ troubles | join(' ') if troubles else
         unseen | first | default('') ~ ". Put that etcd's hosts in the group etcd." }}
    quiet: true
  vars:
    troubles: "{{ (etcds | map(attribute='troubles') | flatten + etcds | map(attribute='alarms') | flatten) | unique | list }}"
    unseen: "{{ asked.results | selectattr('other') | map(attribute='other.seen') | list }}"

- name: Ask each master's own API server
  uri: { url: "{{ own_apiserver }}/readyz", validate_certs: false, use_proxy: false, timeout: "{{ request_timeout }}" }
  delegate_to: "{{ item }}"
  loop: "{{ groups.masters if has_kubernetes and 'masters' in group_names else [] }}"
  failed_when: false
  register: asked

# A refusal comes from a server that takes no anonymous requests, and also from one that is still starting.
- name: Note those that are ready, and those that refuse to tell
  set_fact:
    serving: "{{ answers | selectattr('status', 'eq', 200) | map(attribute='item') | list }}"
    needs_login: "{{ answers | selectattr('status', 'in', [401, 403]) | map(attribute='item') | list }}"
  vars: { answers: "{{ asked.results | selectattr('status', 'defined') | list }}" }

- when: needs_login != []
  block:
    - name: Ask those again with the master's kubeconfig
      apiserver_probe:
        servers: ["{{ own_server }}"]
        paths: [/readyz]
        rounds: 1
        kubeconfig: "{{ kubeconfig }}"
        kubectl: ""
        wait: "{{ request_timeout }}"
      delegate_to: "{{ item }}"
      loop: "{{ needs_login }}"
      register: asked

    - name: Add those that are ready
      set_fact: { serving: "{{ serving + asked.results | selectattr('good') | map(attribute='item') | list }}" }

# The API has answered, so they listen elsewhere.
- name: Check that the API servers can be seen
  assert:
    that: serving != []
    fail_msg: No master has a ready API server at {{ own_apiserver }}. Give their address as own_apiserver.
    quiet: true
  when: has_kubernetes and 'masters' in group_names and masters | length > 1

- name: Check that the others can take its clients
  assert:
    that: groups.masters | difference(serving) == []
    fail_msg: The API server of {{ groups.masters | difference(serving) | join(', ') }} is not ready.
    quiet: true
  when: inventory_hostname in serving
