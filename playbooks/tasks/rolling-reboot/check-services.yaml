# The gates that a drain itself may upset. Sets postgres and bgp. Takes what check-site.yaml sets.
- name: Ask Postgres
  patroni_status: { observe: 0 }
  delegate_to: "{{ cluster.item }}"
  register: postgres
  when: has_kubernetes and 'postgres' not in skip_gates

- name: Check that it is healthy
  assert: { that: postgres.healthy, fail_msg: "Postgres is not healthy. {{ postgres.troubles | join(' ') }}", quiet: true }
  when: postgres is not skipped

- name: Check that Patroni is not paused
  assert:
    that: paused == []
    fail_msg: Patroni is paused for {{ paused | join(', ') }}, and would not start Postgres again.
    quiet: true
  vars: { paused: "{{ postgres.clusters | selectattr('paused') | map(attribute='name') | list }}" }
  when: postgres is not skipped

- import_tasks: check-bgp.yaml
  vars: { tries: 0 }
