# Sets plane and held, what they say in due and doubts, and for the whole site authorities and anything_due.
- name: Read kubeadm's certificates, and what the control plane has loaded
  control_plane: { within: "{{ warn }}", max_skew: "{{ max_skew }}" }
  register: plane
  when: group_names | intersect(['masters', 'etcd']) != []

# A file that cannot be read must not stand in the way of a renewal. It is among the doubts.
- name: Read the kubeconfigs of the administrator and the kubelet
  certificates: { kubeconfigs: "{{ copies + [kubelet_conf] }}", within: "{{ warn }}" }
  register: held
  failed_when: held.unreadable is undefined

- name: Gather the cluster's authorities
  set_fact:
    authorities: "{{ ansible_play_hosts | map('extract', hostvars, 'plane') | map(attribute='authorities', default=[]) | flatten | unique }}"
  run_once: true

# A kubelet renews its own certificate in time, so that one counts only once it has expired.
- name: Sum up what is due on this host
  set_fact:
    expired_kubelet: "{{ kubelet }}"
    due: "{{ plane.findings | default([]) + (others + kubelet) | map(attribute='text') | list }}"
    doubts: "{{ plane.ending_authorities | default([]) + (held.unreadable if authorities else []) }}"
  vars:
    ours: "{{ held.due | selectattr('kind', 'eq', 'client') | selectattr('in_use') | selectattr('signed_by', 'in', authorities) | list }}"
    kubelet: "{{ ours | selectattr('source', 'eq', kubelet_conf) | selectattr('state', 'eq', 'expired') | list }}"
    kubeadms: "{{ plane.certificates | default([]) | map(attribute='source') | list }}"
    others: "{{ ours | rejectattr('source', 'in', kubeadms + [kubelet_conf]) | list }}"

- name: Sum up the site
  set_fact:
    anything_due: "{{ ansible_play_hosts | map('extract', hostvars, 'due') | flatten != [] }}"
  run_once: true
