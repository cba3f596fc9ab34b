# Sets etcds, the answers of the hosts that have etcd, serving, the masters whose API server is ready, and
# ready_codes, what such a server answers.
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

# A refusal is all that a site with no anonymous requests shows. Elsewhere it comes from a server that is still starting.
- name: Note those that are ready
  set_fact:
    ready_codes: "{{ codes }}"
    serving: "{{ answers | selectattr('status', 'in', codes) | map(attribute='item') | list }}"
  vars:
    answers: "{{ asked.results | selectattr('status', 'defined') | list }}"
    codes: "{{ [200] if 200 in answers | map(attribute='status') else [200, 401, 403] }}"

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
