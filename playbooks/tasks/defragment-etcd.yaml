# Takes settle.
- name: Defragment the member
  etcd_defrag:

- import_tasks: await-etcd.yaml
