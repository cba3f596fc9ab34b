# Takes kubectl_host, and api_tries. On that host, sets full_services: the clusters in pods that can be shrunk. Also sets
# held_up, a sentence for each that cannot be asked or shrunk, and unseen, which says why none was looked at. A site
# with no Kubernetes has no pods to miss, so blind says whether there may be some that should have been seen.
- name: Begin with no service's cluster
  set_fact:
    full_services: []
    held_up: []
    unseen: "{{ 'in_pods is false' if not in_pods else '' if kubectl_host else kubectl_obstacle or 'no host of this run has kubectl' }}"
    blind: "{{ in_pods and not kubectl_host and kubectl_obstacle != '' }}"

- when: in_pods and inventory_hostname == kubectl_host
  block:
    - name: Glance at the services' clusters
      etcd_pods:
      register: services
      until: not services.unlisted or services.attempts >= api_tries
      retries: "{{ api_tries }}"
      delay: 10

    - name: Note whether the API listed them
      set_fact:
        unseen: "{{ services.unlisted or '' }}"
        blind: "{{ services.unlisted is not none }}"

    - name: Look closer at those that are not clear
      include_tasks: ask-service.yaml
      loop: "{{ services.clusters | rejectattr('clear') | list }}"
      loop_control: { loop_var: service, label: "{{ service.name }}" }

- name: Say what was not looked at
  debug: { msg: "The services' own etcd clusters, which run as pods, were not looked at: {{ unseen }}" }
  when: unseen != ''
