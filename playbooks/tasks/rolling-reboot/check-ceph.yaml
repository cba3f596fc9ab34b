# Sets ceph_hosts and daemons, those that run on this host. Where there is Ceph it sets ceph, with the host that answered as `item`.
- name: Look for Ceph
  ceph_status: { ask: false }
  delegate_to: "{{ item }}"
  loop: "{{ peers + [inventory_hostname] }}"
  register: asked

- name: Note where it is
  set_fact:
    ceph_hosts: "{{ asked.results | selectattr('present') | sort(attribute='read_only') | map(attribute='item') | list }}"
    daemons: "{{ asked.results[-1].units | selectattr('state', 'eq', 'running') | map(attribute='name') | list }}"

- when: ceph_hosts != []
  block:
    - name: Ask Ceph through the first host that it answers
      ceph_status: { stopping: "{{ daemons or omit }}" }
      delegate_to: "{{ item }}"
      loop: "{{ ceph_hosts }}"
      loop_control: { index_var: tried }
      when: tried == 0 or asked.cluster | default(true) is none
      register: asked

    - name: Take the answer
      set_fact: { ceph: "{{ asked.results | selectattr('cluster', 'defined') | last }}" }

    - name: Check that Ceph is healthy, and can spare the host's daemons
      assert:
        that: ceph.healthy and ceph.ok_to_stop | default(true)
        fail_msg: >-
          {{ 'Ceph cannot be read: ' ~ ceph.problem if ceph.cluster is none else
             'Ceph cannot spare it: ' ~ ceph.objections | default([]) | join('; ') if ceph.healthy else
             'Ceph is not healthy: ' ~ (ceph.cluster.checks | map(attribute='message') | join('; ') or 'not all of its data is clean') }}.
        quiet: true
      when: "'ceph' not in skip_gates"
