# Takes expired_kubelet and signer.
- vars:
    node: "{{ expired_kubelet[0].subject | regex_findall('^CN=(system:node:[a-z0-9.-]+),O=system:nodes$') }}"
  block:
    - name: Check that the kubelet's certificate is a node's
      assert:
        that: node != []
        fail_msg: "{{ kubelet_conf }} is for {{ expired_kubelet[0].subject }}, which is no node. Renew it where it was made."
        quiet: true

    - name: Have kubeadm sign a certificate for this node
      probe: >-
        kubeadm config print init-defaults
        | kubeadm kubeconfig user --config /dev/stdin --org system:nodes --client-name {{ node[0] | quote }}
      delegate_to: "{{ signer }}"
      register: signed
      timeout: 60
      no_log: true

- name: Give it to the kubelet
  kubeconfig_refresh: { paths: ["{{ kubelet_conf }}"], source: "{{ signed.stdout }}" }

# Not the service module, whose undo would restart it on the expired certificate, with which it exits.
- name: Restart the kubelet, which a rollback leaves running
  shell: systemctl reset-failed kubelet; systemctl restart kubelet
  irreversible: true
  repeatable: true

- name: Wait until it stays up
  probe: systemctl is-active kubelet
  register: kubelet_state
  until: kubelet_state.stdout == 'active'
  consecutive: 3
  delay: 1
  retries: 30
