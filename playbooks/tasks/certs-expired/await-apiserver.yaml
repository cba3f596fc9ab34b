# Sets now.
- name: Wait until the API server listens
  control_plane:
  register: now
  until: now.components['kube-apiserver'].serves
  delay: 2
  retries: "{{ start_timeout // 2 }}"

- name: Wait until it answers a read
  api_request: { kubeconfig: /etc/kubernetes/admin.conf, server: "https://{{ now.components['kube-apiserver'].address }}", wait: 5 }
  register: api
  until: api.ok
  delay: 2
  retries: "{{ start_timeout // 10 }}"
