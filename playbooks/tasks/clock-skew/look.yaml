# Takes measure. Sets clock and verdict.
- name: Read the clock and chrony
  clock_status: { measure: "{{ measure }}" }
  register: clock

- name: Compare it with its source and the other nodes
  clock_compare:
    clocks: "{{ groups.all | map('extract', hostvars) | selectattr('clock.lead', 'defined') | map(attribute='clock') | list }}"
    max_offset_ms: "{{ max_offset_ms }}"
    max_difference: "{{ max_difference }}"
    settle: "{{ settle }}"
    trust_server: "{{ trust_server }}"
  register: verdict
