# Takes settle, and sets now.
- name: Wait until every member serves
  etcd_status:
  register: now
  until: now.healthy and now.own is not none
  delay: 1
  retries: "{{ settle }}"
