# Takes dns.
- when: dns.forwarding.dead != []
  block:
    - import_tasks: gate.yaml

    - name: Check that the forwarders are as they were
      assert:
        that: latest.forwarding.dead == dns.forwarding.dead and latest.forwarding.useless == []
        fail_msg: The forwarders no longer answer as they did, so they are not changed. Start a new run.
        quiet: true
      guard: true

    - name: Change the forwarders
      k8s_json_patch: { kind: ConfigMap, namespace: services, name: cray-dns-unbound, patch: "{{ dns.forwarding.patch }}" }

- import_tasks: gate.yaml

- name: Restart Unbound
  k8s_restart: { namespace: services, name: cray-dns-unbound, wait_timeout: "{{ settle }}" }
