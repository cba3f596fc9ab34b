# Sets plane and held, what they say in due and doubts, and for the whole site authorities and anything_due.
- name: Read kubeadm's certificates, and what the control plane has loaded
  control_plane: { within: "{{ warn }}", max_skew: "{{ max_skew }}" }
  register: plane
  when: group_names | intersect(['masters', 'etcd']) != []

# A kubeconfig may name no authority, or an older issue of it. So the masters' own say what is this cluster's.
- name: Gather the cluster's authorities
  set_fact:
    authorities: "{{ planes | map(attribute='authorities', default=[]) | flatten | unique }}"
    authority_pems: "{{ planes | map(attribute='authority_pems', default=[]) | flatten | unique }}"
  vars: { planes: "{{ ansible_play_hosts | map('extract', hostvars, 'plane') | list }}" }
  run_once: true

# A file that cannot be read must not stand in the way of a renewal. It is among the doubts.
- name: Read the kubeconfigs of the administrator and the kubelet
  certificates: { kubeconfigs: "{{ copies + [kubelet_conf] }}", authorities: "{{ authority_pems }}", within: "{{ warn }}" }
  register: held
  failed_when: held.unreadable is undefined

# A kubelet renews its own certificate in time, so that one counts only once it has expired.
- name: Sum up what is due on this host
  set_fact:
    expired_kubelet: "{{ kubelet }}"
    due: "{{ plane.findings | default([]) + (others + kubelet) | map(attribute='text') | list }}"
    doubts: "{{ (plane.ending_authorities | default([]) or trusted) + (held.unreadable if authorities else []) }}"
  vars:
    in_use: "{{ held.due | selectattr('in_use') | selectattr('signed_by', 'in', authorities) | list }}"
    ours: "{{ in_use | selectattr('kind', 'eq', 'client') | list }}"
    trusted: "{{ in_use | selectattr('kind', 'eq', 'authority') | map(attribute='text') | list }}"
    kubelet: "{{ ours | selectattr('source', 'eq', kubelet_conf) | selectattr('state', 'eq', 'expired') | list }}"
    kubeadms: "{{ plane.certificates | default([]) | map(attribute='source') | list }}"
    others: "{{ ours | rejectattr('source', 'in', kubeadms + [kubelet_conf]) | list }}"

- name: Sum up the site
  set_fact:
    anything_due: "{{ ansible_play_hosts | map('extract', hostvars, 'due') | flatten != [] }}"
  run_once: true
