# Takes must_read. Sets stored, and outdated: the certificates in it that are due.
- name: Read CSM's Secrets that hold etcd's client certificates
  certificates:
    secrets: [kube-system/kube-etcdbackup-etcd, sysmgmt-health/etcd-client-cert]
    kubeconfig: /etc/kubernetes/admin.conf
    within: "{{ warn }}"
  register: stored
  failed_when: stored.unreadable is undefined or (must_read and stored.unreadable != [])

- name: Note which are due
  set_fact:
    outdated: "{{ stored.due | rejectattr('is_ca') | list }}"
