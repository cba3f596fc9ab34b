# Restarts one master's API server. Takes routes (from gcp_routes), and the inputs of apiserver-switchover.
- name: Look at the other masters
  gcp_routes: &routes { vip: "{{ routes.vip }}", wait: "{{ request_timeout }}" }
  delegate_to: "{{ item }}"
  loop: "{{ groups.masters | difference([inventory_hostname]) }}"
  register: others

- name: Check that they can all take its clients
  assert:
    that: [groups.masters | length > 1, not unfit]
    fail_msg: >-
      {{ 'Not ready for clients of the virtual IP: ' ~ unfit | join(', ') if unfit else 'There is no other master.' }}
    quiet: true
  vars:
    unfit: >-
      {{ (others.results | rejectattr('ready') + others.results | rejectattr('outside'))
         | map(attribute='item') | unique }}

- block:
    - name: Create the downfile
      copy: { dest: "{{ routes.downfile }}", content: "", force: false }
      register: downfile

    - name: Wait for the local rule to go, and the outside rule to stay
      gcp_routes: *routes
      register: drained
      until: drained.outside and not drained.local
      delay: 1
      retries: "{{ route_timeout }}"

    - name: Check that its clients reach the API without it
      apiserver_probe: &reads
        paths: [/api/v1/namespaces/default/services?limit=1]
        kubeconfig: "{{ kubeconfig }}"
        wait: "{{ request_timeout }}"

    - name: See whether the API server is already shutting down
      gcp_routes: *routes
      register: before

    - name: Find the API server's container
      probe: crictl ps --quiet --name '^kube-apiserver$'
      register: container
      failed_when: container.rc != 0 or (before.ready and not container.stdout)

  rescue:
    - name: Take the downfile back
      file: { path: "{{ routes.downfile }}", state: absent }
      when: downfile is changed

    - name: Stop before the restart
      fail: { msg: 'The API server was not restarted, since "{{ ansible_failed_task.name }}" failed.' }

- name: Stop the API server, which the kubelet then starts again
  command: crictl stop --timeout {{ grace }} {{ container.stdout_lines | join(' ') }}
  irreversible: true
  timeout: "{{ grace + 60 }}"
  when: container.stdout and not before.stopping

- name: Check that its clients still reach the API
  apiserver_probe: *reads

- name: Wait for it to be ready
  gcp_routes: *routes
  register: now
  until: now.ready
  delay: 1
  retries: "{{ start_timeout }}"

- name: Remove the downfile
  file: { path: "{{ routes.downfile }}", state: absent }

- name: Wait for the local rule to come back
  gcp_routes: *routes
  register: now
  until: now.outside and now.local
  delay: 1
  retries: "{{ route_timeout }}"

- name: Give the balancer time to use it again
  wait_for: { timeout: "{{ readmit }}" }
  when: inventory_hostname != ansible_play_hosts_all | last
