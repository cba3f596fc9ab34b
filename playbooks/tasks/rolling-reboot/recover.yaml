# Waits until the site is as well as before the reboot. Takes what the gates set, and workloads, cordon and noout.
- name: Wait for the host's API server
  uri:
    url: "{{ own_apiserver }}/readyz"
    validate_certs: false
    use_proxy: false
    timeout: "{{ request_timeout }}"
  retries: "{{ settle // 5 }}"
  when: inventory_hostname in serving and inventory_hostname not in needs_login

- name: Wait for the host's API server, with its kubeconfig
  apiserver_probe:
    servers: ["{{ own_server }}"]
    paths: [/readyz]
    rounds: 1
    kubeconfig: "{{ kubeconfig }}"
    kubectl: ""
    wait: "{{ request_timeout }}"
  register: now
  until: now is succeeded and now.good != []
  retries: "{{ settle // 5 }}"
  when: inventory_hostname in serving and inventory_hostname in needs_login

- name: Wait for etcd
  etcd_status:
  register: now
  until: now is succeeded and now.healthy
  retries: "{{ settle // 5 }}"
  when: inventory_hostname in etcds | map(attribute='item')

- name: Read its new boot
  kubelet_status:
  register: rebooted

- name: Wait for the node
  k8s_node_wait: { name: "{{ node.name }}", boot_id: "{{ rebooted.machine.boot_id }}", wait_timeout: "{{ settle }}" }
  delegate_to: "{{ cluster.item }}"
  timeout: "{{ settle + 300 }}"
  when: node is not none

- name: Wait for CFS to configure it
  csm_node: { xname: "{{ boot.xname }}" }
  delegate_to: "{{ csm.item }}"
  register: now
  until: now.configuration | default('pending') != 'pending'
  failed_when: now is failed or now.configuration not in ['configured', csm.configuration]
  retries: "{{ configure_timeout // 10 }}"
  delay: 10
  when: boot.present and 'cfs' not in skip_gates

- name: Wait for Ceph
  ceph_status:
  delegate_to: "{{ ceph.item }}"
  register: now
  until: now.cluster is not none and daemons | difference(now.cluster.up) == [] and (now.healthy or 'ceph' in skip_gates)
  consecutive: 2
  retries: "{{ settle // 5 + 1 }}"
  when: daemons != []

- name: Put noout back as it was
  ceph_flag: { name: noout, state: unset }
  delegate_to: "{{ ceph.item }}"
  when: noout is changed

- name: Uncordon the node, unless it was cordoned before
  k8s_drain: { name: "{{ node.name }}", state: uncordon }
  delegate_to: "{{ cluster.item }}"
  when: cordon is changed

- when: node is not none
  delegate_to: "{{ cluster.item }}"
  block:
    - name: Wait for the workloads to have their pods again
      k8s_workloads: { before: "{{ workloads.lacking }}" }
      register: now
      retries: "{{ settle // 5 }}"

    - name: Wait for Postgres
      patroni_status: { observe: 0 }
      register: now
      until: now is succeeded and now.healthy
      retries: "{{ settle // 5 }}"
      when: postgres.present | default(false)

- import_tasks: check-bgp.yaml
  vars: { tries: "{{ settle // 10 }}" }
