cluster: true
cases:
  does not take an earlier boot's word:
    task: { k8s_node_wait: { name: "{{ node }}", boot_id: another, wait_timeout: 1 }, ignore_errors: true }
    returns: [r is failed, "'from an earlier boot' in r.msg"]
