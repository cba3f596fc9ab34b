# Not the service module, whose undo would stop a member that serves again.
- name: Start etcd, which a rollback leaves running
  shell: systemctl reset-failed etcd; systemctl start --no-block etcd
  irreversible: true
  repeatable: true
