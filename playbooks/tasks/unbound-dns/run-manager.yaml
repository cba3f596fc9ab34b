# Takes dns. Runs the manager now, and fails with the end of its log unless it completes.
- name: Run the manager
  k8s:
    definition:
      apiVersion: batch/v1
      kind: Job
      metadata: { namespace: services }
      spec: "{{ dns.manager.job | combine({'backoffLimit': 0, 'ttlSecondsAfterFinished': 3600, 'activeDeadlineSeconds': settle}) }}"
    generate_name: cray-dns-unbound-manager-runbook-
  register: started

- name: Wait for it to end
  k8s_info: { api_version: batch/v1, kind: Job, namespace: services, name: "{{ started.result.metadata.name }}" }
  register: job
  until: job.resources[0].status.succeeded is defined or job.resources[0].status.failed is defined
  retries: "{{ (settle / 2) | int + 10 }}"
  delay: 2
  when: not ansible_check_mode

- when: not ansible_check_mode and job.resources[0].status.succeeded is not defined
  block:
    - name: Read its log
      k8s_log: { api_version: batch/v1, kind: Job, namespace: services, name: "{{ started.result.metadata.name }}", container: manager, tail_lines: 5 }
      register: manager_log
      ignore_errors: true

    - name: Check that the manager works
      fail:
        msg: >-
          The manager did not complete, so the pods are not restarted. Look at Kea, SLS and SMD.
          {{ manager_log.log | default('') | trim }}
