# Takes service, a cluster of etcd_pods. Adds it to full_services or to held_up, unless it is well.
- block:
    - name: Check that a pod of {{ service.name }} runs
      assert: { that: "service.pods != []", fail_msg: "{{ service.down | join('; ') }}" }

    - name: Ask the members of {{ service.name }}
      etcd_status: { pod: "{{ service.pods[0] }}" }
      register: etcd

    - name: Check that it has a quorum, without which its alarms are not known
      assert: { that: etcd.no_quorum is none, fail_msg: "{{ etcd.no_quorum }}" }

    - when: "'NOSPACE' in etcd.alarms or etcd.full != []"
      block:
        - name: Ask in its other pods
          etcd_status: { pod: "{{ item }}" }
          loop: "{{ service.pods[1:] }}"
          register: others

        - name: Gather the pods' answers
          set_fact: { answers: "{{ [etcd] + others.results }}" }

        - name: Check that its pods are one cluster
          assert:
            that: answers | map(attribute='cluster_id') | unique | list | length == 1 and answers | selectattr('own', 'none') | list == []
            fail_msg: Its database is full, but its pods are not all members of one cluster. Find out whose data is right.

        - import_tasks: ../check-etcd-shrink.yaml

        - name: Note that it is full
          set_fact: { full_services: "{{ full_services + [full] }}" }
          vars:
            full:
              name: "{{ service.name }}"
              pods: "{{ service.pods | zip(answers) | sort(attribute='1.own.leader') | map('first') | list }}"
              alarm: "{{ 'NOSPACE' if 'NOSPACE' in etcd.alarms else '' }}"
              warnings: "{{ etcd.defrag_warnings }}"
              finding: >-
                {{ "etcd's NOSPACE alarm is raised" if 'NOSPACE' in etcd.alarms else 'the next write will fail' }},
                at {{ etcd.fill }}% of the quota
  rescue:
    - name: Note what holds it up
      set_fact: { held_up: "{{ held_up + [service.name ~ ': ' ~ cause | trim('.') ~ '.'] }}" }
      vars:
        cause: "{{ ansible_failed_result.results | default([ansible_failed_result]) | select('failed') | map(attribute='msg') | first }}"
