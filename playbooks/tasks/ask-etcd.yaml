# Sets etcd, and answers: what each host with etcd said. Fails where an etcd that is in use was not asked.
- name: Ask etcd's members
  etcd_status:
  register: etcd

- name: Gather the hosts' answers
  set_fact:
    answers: "{{ ansible_play_hosts | map('extract', hostvars, 'etcd') | selectattr('present') | list }}"

- name: Check that a host of the group etcd has it
  assert:
    that: etcd.present or 'etcd' not in group_names
    fail_msg: "{{ etcd.absence | default }} It is in the group etcd, so install etcd on it or take it out."

- name: Check that the etcd in use was asked
  assert:
    that: etcd.other.cluster_id in answers | map(attribute='cluster_id') or (answers and not etcd.other.servers)
    fail_msg: >-
      {{ etcd.other.seen }}. No host of this run has that etcd. Put its hosts in the inventory's group etcd,
      and do not leave them out with --limit.
  when: etcd.other is not none

- name: Check that the members are one cluster
  assert:
    that: splits == [] and ids | length < 2
    fail_msg: >-
      {{ splits | first | default('The hosts of this run have separate etcd clusters: ' ~ ids | join(', ')) }}.
      A start with --force-new-cluster does that, or one on an empty folder with a wrong --initial-cluster. Find out
      whose data is right. Stop the other's etcd, mend its unit, and have etcd-rejoin replace it with -e replace=HOST.
  vars:
    splits: "{{ answers | map(attribute='split') | select | list }}"
    asked: "{{ ansible_play_hosts | intersect(groups.etcd | default([]) or ansible_play_hosts) }}"
    ids: "{{ asked | map('extract', hostvars, 'etcd') | map(attribute='cluster_id') | select | unique | list }}"

- name: Say that there is no etcd
  not_installed: "{{ etcd.absence }}"
  when: not etcd.present
