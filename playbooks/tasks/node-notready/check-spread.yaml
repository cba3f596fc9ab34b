# Takes cluster.
- name: Check that most nodes are up
  assert:
    that: down | length < 2 or down | length * 100 <= in_use | length * max_down
    fail_msg: >-
      {{ down | length }} of {{ in_use | length }} nodes are not Ready: {{ down | join(', ') }}. They most likely share a
      cause, such as the API's address, certificates or the network, so nothing is restarted. If you know that they do
      not, add -e max_down=100.
    quiet: true
  vars:
    in_use: "{{ cluster.nodes | selectattr('ready') | list + cluster.nodes | rejectattr('ready') | rejectattr('set_aside') | list }}"
    down: "{{ in_use | rejectattr('ready') | map(attribute='name') | list }}"
