# Takes node, cluster, and postgres from check-services.yaml, which has seen that every replica is up to date.
- name: Move each Postgres leader to a replica on another node
  k8s_exec:
    namespace: "{{ item.namespace }}"
    pod: "{{ item.leader }}"
    container: postgres
    command: patronictl switchover --force --candidate {{ candidates[0].name }} {{ item.name }}
  irreversible: true
  delegate_to: "{{ cluster.item }}"
  timeout: 3m
  loop: "{{ postgres.clusters }}"
  loop_control: { label: "{{ item.namespace }}/{{ item.name }}" }
  when: item.leader in item.members | selectattr('node', 'eq', node.name) | map(attribute='name') and candidates != []
  vars: { candidates: "{{ item.members | rejectattr('node', 'eq', node.name) | sort(attribute='lag') | list }}" }
  register: moved

- name: Wait for Postgres to settle
  patroni_status: { observe: 0 }
  delegate_to: "{{ cluster.item }}"
  register: now
  until: now is succeeded and now.healthy
  retries: "{{ settle // 5 }}"
  when: moved is changed
