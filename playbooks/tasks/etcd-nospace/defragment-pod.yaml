# Takes service and pod. Sets now.
- name: Defragment {{ pod }}
  etcd_defrag: { pod: "{{ pod }}", alarm: "{{ service.alarm }}" }

- name: Wait until every member serves
  etcd_status: { pod: "{{ pod }}" }
  register: now
  until: now.healthy and now.own is not none
  delay: 1
  retries: "{{ settle }}"
