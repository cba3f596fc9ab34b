colour: group-vars
shade: group-vars
address: "{{ inventory_hostname }}:{{ port }}"
