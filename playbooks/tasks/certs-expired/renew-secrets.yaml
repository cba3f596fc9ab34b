# Takes object, the Secret as NAMESPACE/NAME.
- name: Read the new certificate and key for {{ object }}
  slurp: { src: "/etc/kubernetes/pki/{{ 'etcd/server' if 'backup' in object else 'apiserver-etcd-client' }}.{{ item }}" }
  loop: [crt, key]
  register: pair

- name: Put them in kube-etcdbackup-etcd
  k8s:
    state: patched
    kind: Secret
    namespace: kube-system
    name: kube-etcdbackup-etcd
    definition: { data: { tls.crt: "{{ pair.results[0].content }}", tls.key: "{{ pair.results[1].content }}" } }
    kubeconfig: /etc/kubernetes/admin.conf
  when: object == 'kube-system/kube-etcdbackup-etcd'

- when: object == 'sysmgmt-health/etcd-client-cert'
  environment: { KUBECONFIG: /etc/kubernetes/admin.conf }
  vars:
    vmagents: "{{ deployments.resources | map(attribute='metadata.name') | select('match', 'vmagent-') | list }}"
  block:
    - name: Put them in etcd-client-cert
      k8s:
        state: patched
        kind: Secret
        namespace: sysmgmt-health
        name: etcd-client-cert
        definition: { data: { etcd-client: "{{ pair.results[0].content }}", etcd-client-key: "{{ pair.results[1].content }}" } }

    - name: Look for vmagent, which reads etcd's metrics with it
      k8s_info: { kind: Deployment, api_version: apps/v1, namespace: sysmgmt-health }
      register: deployments

    # Not k8s_restart, whose undo comes last, when the restored certificates may have taken the API away.
    - name: Restart vmagent, which a rollback leaves running
      command: kubectl --request-timeout 30s --namespace sysmgmt-health rollout restart deployment/{{ item }}
      loop: "{{ vmagents }}"
      irreversible: true
      repeatable: true

    - name: Wait for its new pods
      k8s_info:
        { kind: Deployment, api_version: apps/v1, namespace: sysmgmt-health, name: "{{ item }}", wait: true, wait_sleep: 2, wait_timeout: "{{ start_timeout }}" }
      loop: "{{ vmagents }}"

    - name: Say what else may have the old certificate
      debug: { msg: "There is no vmagent in sysmgmt-health. Restart what reads etcd-client-cert there, such as Prometheus." }
      when: vmagents == []
