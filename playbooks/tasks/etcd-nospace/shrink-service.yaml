# Takes service, one of full_services, whose pods have the leader last.
- name: Name the faults of this version
  debug: { msg: "{{ service.warnings | join(' ') }}" }
  when: service.warnings != []

- name: Save a snapshot of {{ service.name }}, which a rollback keeps
  etcd_snapshot: { pod: "{{ service.pods[0] }}", folder: "{{ pod_snapshots }}" }
  register: snapshot

- name: Drop the history of its keys
  etcd_compact: { pod: "{{ service.pods[0] }}", revision: "{{ snapshot.revision }}", alarm: NOSPACE }

- name: Defragment each member in turn
  include_tasks: defragment-pod.yaml
  loop: "{{ service.pods }}"
  loop_control: { loop_var: pod }

- name: Check that the databases now fit
  assert:
    that: now.fill < max_fill
    fail_msg: >-
      The live keys of {{ service.name }} alone take {{ now.fill }}% of the quota{{ ', so the alarm stays' if now.alarms else '' }}.
      Delete keys with etcdctl del, or raise its quota, and apply this playbook again.

- name: Disarm the alarm
  etcd_disarm: { pod: "{{ service.pods[0] }}" }

- name: Put and delete a key through each member
  k8s_exec:
    namespace: "{{ service.pods[-1] | dirname }}"
    pod: "{{ service.pods[-1] | basename }}"
    container: "{{ now.container }}"
    command: >-
      env {% for name, value in now.environment.items() %}{{ name }}={{ value | quote }} {% endfor %}
      ETCDCTL_API=3 ETCDCTL_ENDPOINTS={{ item.url | quote }} sh -c 'etcdctl put /runbook/check ok && etcdctl del /runbook/check'
  loop: "{{ now.members }}"
  loop_control: { label: "{{ item.name }}" }
  changed_when: false
  timeout: 60

- name: Check that the alarm stays away
  etcd_status: { pod: "{{ service.pods[0] }}" }
  register: after
  until: after.healthy and after.alarms == []
  retries: 2
  delay: 1
