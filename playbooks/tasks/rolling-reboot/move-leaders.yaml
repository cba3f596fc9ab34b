# Takes node, cluster, and postgres from check-services.yaml, which has seen that every replica is up to date.
- name: Move each Postgres leader to a replica on another node
  k8s_exec:
    namespace: "{{ item.namespace }}"
    pod: "{{ item.leader }}"
    container: postgres
    # Patroni knows which replicas may lead, so it chooses unless it could choose one on this node.
    command: >-
      patronictl switchover --force {{ item.name }}{{
      ' --candidate ' ~ candidates[0].name if candidates | length + 1 < item.members | length else '' }}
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

# patronictl exits with 0 when a switchover is refused, too.
- guard: true
  when: not ansible_check_mode
  block:
    - name: See where the leaders are
      patroni_status: { observe: 0 }
      delegate_to: "{{ cluster.item }}"
      register: leaders

    - name: Check that they have left the node
      assert:
        that: item.leader not in here or here | length == item.members | length
        fail_msg: >-
          {{ item.namespace }}/{{ item.leader }} still leads on {{ node.name }}, which is not drained. Move it with
          patronictl switchover, and resume.
        quiet: true
      loop: "{{ leaders.clusters }}"
      loop_control: { label: "{{ item.namespace }}/{{ item.name }}" }
      vars: { here: "{{ item.members | selectattr('node', 'eq', node.name) | map(attribute='name') | list }}" }
