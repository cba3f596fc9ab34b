# Takes again, and sets vrrp and vips.
- name: "{{ 'Look again, and try the addresses' if again else 'Read the addresses of keepalived' }}"
  keepalived_status:
    config: "{{ keepalived_config }}"
    connect: "{{ again }}"
    delay: "{{ [vips.patience, 30] | min if again else 0 }}"
  register: vrrp

- name: Count the holders
  vip_holders:
    hosts: "{{ dict(ansible_play_hosts | zip(ansible_play_hosts | map('extract', hostvars, 'vrrp'))) }}"
    groups: "{{ ['masters', 'storage', 'balancers'] | select('in', groups) | map('extract', groups) | list }}"
    keep: "{{ keep }}"
  register: vips
