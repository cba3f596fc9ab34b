# Takes kubeconfig. Sets kubectl_host, the first host of the play that can ask Kubernetes, or ''.
# Sets kubectl_obstacle, which is '' unless a host has Kubernetes and cannot.
- name: Look for kubectl
  k8s_client: { kubeconfig: "{{ kubeconfig }}" }
  register: kubectl_client

- name: Choose the host that asks Kubernetes
  set_fact:
    kubectl_host: "{{ ansible_play_hosts | zip(clients) | selectattr('1.usable') | map('first') | first | default('') }}"
    kubectl_obstacle: "{{ clients | map(attribute='obstacle') | select | first | default('') }}"
  vars: { clients: "{{ ansible_play_hosts | map('extract', hostvars, 'kubectl_client') | list }}" }
