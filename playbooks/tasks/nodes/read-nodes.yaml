# Sets cluster: the result of k8s_nodes, with the master that gave it as `item`. It takes the masters in the order of
# `via`, and the arguments `machines`, `usual_taints`, `stuck_pods` and `pods_of`.
- name: Read the nodes through the first master that answers
  k8s_nodes:
    machines: "{{ machines }}"
    usual_taints: "{{ usual_taints | default([]) }}"
    stuck_pods: "{{ stuck_pods | default(false) }}"
    pods_of: "{{ pods_of | default('') }}"
    request_timeout: "{{ request_timeout }}"
    optional: true
  delegate_to: "{{ item }}"
  loop: "{{ via | default(groups.masters | default([]) or groups.workers[:3]) }}"
  loop_control: { index_var: tried }
  when: tried == 0 or not asked.answered | default(true)
  register: asked

- name: Check that the API answers
  assert:
    that: answers | selectattr('answered') | list != []
    fail_msg: >-
      No master can list the nodes, so mend the API first. {{ answers[0].item }}: {{ answers[0].cause | default('') }}
    quiet: true
  vars: &answers
    answers: "{{ asked.results | selectattr('answered', 'defined') | list }}"

- name: Take that master's answer
  set_fact: { cluster: "{{ answers | last }}" }
  vars: *answers
