# Sets ceph, which is what this host knows, and triage, which is what all the hosts' answers call for.
# Under a condition, include it: an import that is skipped would overwrite both.
- name: Ask Ceph and systemd
  ceph_status:
    ask: "{{ inventory_hostname in triage.askers | default([inventory_hostname]) }}"
    timeout: "{{ ceph_timeout }}"
  register: ceph

- name: Judge the daemons and the health codes
  ceph_triage:
    hosts: "{{ ansible_play_hosts | map('extract', hostvars, 'ceph') | list }}"
    restart: "{{ restart | difference(restarted) }}"
    leave: "{{ leave }}"
    patience: "{{ patience }}"
  register: triage
  run_once: true
  when: ansible_play_hosts | map('extract', hostvars, 'ceph') | selectattr('present') | list != []
