# Takes what look.yaml sets. Every host refuses, since a site that is half renewed is harder to mend.
- name: Note what stands in the way on this host
  set_fact:
    obstacles: "{{ (plane.obstacles | default([]) or clock) | map('regex_replace', '^', inventory_hostname ~ ': ') | list }}"
  vars:
    clock: "{{ [wrong_clock] if due and held.skew | abs > max_skew else [] }}"
    wrong_clock: the clock is {{ held.skew | abs }}s from that of the machine that runs runbook. Set the wrong one right first

- name: Check the clocks, the authorities and their keys
  assert:
    that: found == []
    fail_msg: Nothing can be renewed. {{ found | first | default }}.{{ ' There is more on ' ~ more | join(', ') ~ '.' if more else '' }}
    quiet: true
  vars:
    found: "{{ ansible_play_hosts | map('extract', hostvars, 'obstacles') | flatten }}"
    more: "{{ found[1:] | map('split', ':') | map('first') | unique }}"
