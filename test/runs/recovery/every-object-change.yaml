# Every change to an object, for a tenant of the lab's cluster.
- name: Objects
  hosts: all
  gather_facts: false
  vars:
    ns: "{{ inventory_hostname }}"
    node: "{{ inventory_hostname | replace('tenant', 'ncn-w00') }}"
  tasks:
    - name: Create one with a name, and one that the server names
      k8s:
        kind: ConfigMap
        namespace: "{{ ns }}"
        definition:
          - { metadata: { name: app }, data: { a: "1" } }
          - { metadata: { generateName: note- }, data: { b: "2" } }
    - name: Drain
      k8s_drain: { name: "{{ node }}", delete_options: { wait_timeout: 60 } }
    - name: Wait for the evicted pod's successor, which would race with the edits
      k8s_info: { api_version: apps/v1, kind: Deployment, namespace: "{{ ns }}", name: web, wait: true }
    - name: Uncordon
      k8s_drain: { name: "{{ node }}", state: uncordon }
    - name: Add a pod
      k8s_scale: { api_version: apps/v1, kind: Deployment, namespace: "{{ ns }}", name: web, replicas: 2, wait_timeout: 60 }
    - name: Edit, in a way that would fail the second time
      k8s_json_patch:
        kind: ConfigMap
        namespace: "{{ ns }}"
        name: web
        patch: [{ op: move, from: /data/OTHER, path: /data/MODE }]
    - name: Change a Secret
      k8s: { kind: Secret, namespace: "{{ ns }}", name: login, definition: { stringData: { PASSWORD: q7secret-second } } }
    - name: Delete
      k8s: { kind: Secret, namespace: "{{ ns }}", name: old, state: absent }
