# Fails unless the site can spare this host. Takes peers, via and etcd_hosts. Sets kubelet, has_kubernetes, node (none if
# the host is no node), cluster, and what check-control-plane.yaml and check-ceph.yaml do.
- name: Look at the host
  kubelet_status:
  register: kubelet

- name: Look at the other masters and storage nodes
  kubelet_status: { optional: true }
  delegate_to: "{{ item }}"
  loop: "{{ peers }}"
  register: others

- name: Check that they are up, and that none is the installer
  assert:
    that: item.answered and item.machine.hostname is not search('(^|-)pit($|[.])')
    fail_msg: >-
      {{ item.item }} {{ 'is the installer (PIT), so the site is still being installed.' if item.answered else
      'does not answer, so the site may not spare another host: ' ~ item.cause }}
    quiet: true
  loop: "{{ others.results }}"
  loop_control: { label: "{{ item.item }}" }

- name: See whether the site has Kubernetes
  set_fact:
    has_kubernetes: "{{ seen | selectattr('present') | list != [] or seen | selectattr('units.kube-apiserver', 'defined') | list != [] }}"
    node: null
  vars: { seen: "{{ others.results + [kubelet] }}" }

- when: has_kubernetes
  block:
    - import_tasks: ../nodes/read-nodes.yaml
      vars:
        machines: "{{ {inventory_hostname: kubelet.machine} }}"
        pods_of: "{{ drained | default('') }}"

    - name: Find the host's node
      set_fact: { node: "{{ cluster.nodes | selectattr('hosts') | first | default(none) }}" }

    - name: Check that it is known which node to drain
      assert:
        that: not cluster.doubts and (node is not none or 'kubelet' not in kubelet.running)
        fail_msg: "{{ cluster.doubts.values() | first | default('Its kubelet runs, but it is no node of this cluster') }}."
        quiet: true

    - name: Check that the other nodes are Ready
      assert:
        that: down == []
        fail_msg: "{{ down | join(', ') }} is not Ready, so the cluster may not spare another node."
        quiet: true
      vars:
        down: "{{ cluster.nodes | rejectattr('ready') | rejectattr('hosts') | rejectattr('out_of_service') | map(attribute='name') | list }}"

- import_tasks: check-control-plane.yaml
- import_tasks: check-ceph.yaml
