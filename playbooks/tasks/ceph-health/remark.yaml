- name: Say what this playbook does not fix
  debug: { msg: "Ceph is {{ triage.health }}. Not fixed here: {{ triage.remarks | join('. ') }}." }
  when: triage.remarks != []
  run_once: true
