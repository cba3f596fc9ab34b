loop registers each item:
  tasks:
    - { command: "echo {{ item }}", loop: [a, 2], register: r }
loop with when:
  tasks:
    - { debug: { msg: "{{ item }}" }, loop: [1, 2, 3], when: item != 2, register: r }
    - { debug: { msg: "{{ item }}" }, loop: [1], when: item == 2, register: none_ran }
loop over nothing:
  tasks:
    - { debug: { msg: x }, loop: [], register: r }
loop goes on after a failed item:
  tasks:
    - { shell: "exit {{ item }}", loop: [0, 1, 0], register: r, ignore_errors: true }
loop keeps nested lists, and with_items flattens one level:
  tasks:
    - { debug: { msg: "item {{ item }}" }, loop: [[1, 2], 3] }
    - { debug: { msg: "item {{ item }}" }, with_items: [[1, [2]], 3] }
    - { debug: { msg: "item {{ item }}" }, with_items: "{{ region }}" }
with_dict:
  vars: { sizes: { b: 1, a: 2 } }
  tasks:
    - { debug: { msg: "{{ item.key }}={{ item.value }}" }, with_dict: "{{ sizes }}", register: r }
loop_control names the variables:
  tasks:
    - debug: { msg: "{{ at }} {{ host }}" }
      loop: "{{ groups.web }}"
      loop_control: { loop_var: host, index_var: at, label: "{{ host | upper }}", pause: 0 }
      register: r
loop_control extended:
  tasks:
    - debug: { msg: "{{ ansible_loop.index }}/{{ ansible_loop.length }} {{ ansible_loop.first }} {{ ansible_loop.last }} {{ ansible_loop.revindex }} {{ ansible_loop.nextitem | default('-') }}" }
      loop: [a, b]
      loop_control: { extended: true }
loop needs a list:
  tasks:
    - { debug: { msg: "{{ item }}" }, loop: "{{ region }}", ignore_errors: true }
    - { debug: { msg: "{{ item }}" }, loop: "{{ missing }}", ignore_errors: true }
a false condition guards an undefined loop:
  tasks:
    - { debug: { msg: "{{ item }}" }, loop: "{{ missing }}", when: missing is defined }
set_fact gathers in a loop:
  tasks:
    - { set_fact: { all_of: "{{ all_of | default([]) + [item * 2] }}" }, loop: "{{ range(1, 4) | list }}" }
    - debug: { msg: "{{ all_of }}" }
loop edits one file many times:
  given: echo 'a=0' > f
  tasks:
    - lineinfile: { path: /case/f, regexp: "^{{ item.key }}=", line: "{{ item.key }}={{ item.value }}" }
      loop: "{{ {'a': 1, 'b': 2, 'c': 3} | dict2items }}"
loop with changed_when and until:
  tasks:
    - command: echo {{ item }}
      loop: [a, b]
      register: r
      changed_when: r.stdout == 'b'
      until: r.rc == 0
task vars see the item:
  tasks:
    - { debug: { msg: "{{ double }}" }, vars: { double: "{{ item * 2 }}" }, loop: [1, a] }
