# Sets etcd.
- name: Ask etcd's members
  etcd_status:
  register: etcd

- name: Say that there is no etcd
  debug: { msg: This master has no etcd. }
  when: not etcd.present
