# Takes etcd, answers and, for a cluster in pods, service. Fails on every host alike where etcd-nospace cannot go on, and says what comes first.
- vars:
    seen: "{{ 'The NOSPACE alarm is raised, but ' if 'NOSPACE' in etcd.alarms else 'The database is at its quota, but ' if etcd.full else '' }}"
    ours: "{{ answers | selectattr('cluster_id', 'eq', etcd.cluster_id) | selectattr('own') | list }}"
    in_pod: "{{ service is defined }}"
  block:
    - name: Check that there is no other alarm
      assert:
        that: etcd.alarms | difference(['NOSPACE']) == []
        fail_msg: etcd's alarms are {{ etcd.alarms | join(' and ') }}. Only NOSPACE is safe to disarm.

    - name: Check that every member serves
      assert:
        that: troubles == []
        fail_msg: "{{ seen }}{{ troubles | join('; ') }}. {{ 'Bring that pod back' if in_pod else 'Run etcd-rejoin' }} first."
      vars: { troubles: "{{ answers | map(attribute='troubles') | flatten | unique | list }}" }

    - name: Check that no member is a learner
      assert:
        that: learners == []
        fail_msg: "{{ seen }}the learner {{ learners | join(', ') }} cannot be defragmented. Promote or remove it first."
      vars: { learners: "{{ etcd.members | selectattr('learner') | map(attribute='name') | list }}" }

    - name: Check that every member's host is in the run
      assert:
        that: names | length == etcd.members | length
        fail_msg: >-
          {{ seen }}etcd has {{ etcd.members | length }} members, and this run has {{ names | length }} of their
          {{ 'pods' if in_pod else 'hosts' }}. The fix needs them all{{ '' if in_pod else ', so leave none out with --limit' }}.
      vars: { names: "{{ ours | map(attribute='own.name') | list }}" }

    - name: Check that every member's host has etcdctl
      assert:
        that: lacking == []
        fail_msg: >-
          {{ seen }}{{ lacking | join(', ') }} has no etcdctl, and one inside a pod is not used. Install it in
          /usr/local/bin on every member's host, or compact and defragment by your platform's own procedure.
      vars: { lacking: "{{ ours | selectattr('etcdctl', 'none') | map(attribute='own.name') | list }}" }
