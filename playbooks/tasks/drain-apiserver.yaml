# Takes verdict (from apiserver_probe), and this HAProxy's balancer, apiservers and the bad ones among them.
- name: Check that only one server is bad
  assert:
    that: verdict.bad | length == 1
    fail_msg: "More than one API server is bad: {{ verdict.bad | join(', ') }}. Draining is no answer to that."
    quiet: true

- name: Check that two good servers stay in service
  assert:
    that: staying | unique | length >= 2
    fail_msg: Fewer than two good API servers would stay in service in {{ item.pxname }}.
    quiet: true
  vars:
    staying: >-
      {{ apiservers | selectattr('pxname', 'eq', item.pxname) | selectattr('up')
         | map(attribute='addr') | intersect(verdict.good) }}
  loop: "{{ bad }}"
  loop_control: &by_name { label: "{{ item.pxname }}/{{ item.svname }}" }

- name: Look for HAProxy's master socket
  stat: { path: "{{ master_socket }}", get_checksum: false }
  register: master

- when: balancer.level == 'admin' or master.stat.exists
  block:
    - name: Drain the server
      haproxy_server: &drain
        backend: "{{ item.pxname }}"
        server: "{{ item.svname }}"
        state: drain
        socket: "{{ stats_socket if balancer.level == 'admin' else master_socket }}"
        master: "{{ balancer.level != 'admin' }}"
      loop: "{{ bad }}"
      loop_control: *by_name

    - name: Cut its connections, so that its clients move
      haproxy_server: { <<: *drain, shutdown_sessions: true }
      loop: "{{ bad }}"
      loop_control: *by_name
      when: cut_connections

- when: balancer.level != 'admin' and not master.stat.exists
  block:
    - name: Disable the server in the file, since no socket takes orders
      haproxy_setting:
        path: "{{ haproxy_config }}"
        section: backend {{ item.pxname }}
        server: "{{ item.svname }}"
        setting: disabled
      loop: "{{ bad }}"
      loop_control: *by_name

    - name: Reload HAProxy
      haproxy_reload: { socket: "{{ stats_socket }}" }

- name: Check that it gets no new clients
  haproxy_stats: { backend: "{{ item.pxname }}", socket: "{{ stats_socket }}" }
  register: now
  until: now.servers | selectattr('svname', 'eq', item.svname) | selectattr('status', 'match', 'DRAIN|MAINT')
  retries: 2
  delay: 1
  loop: "{{ bad }}"
  loop_control: *by_name
