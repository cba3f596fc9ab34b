user and port on a play:
  user: root
  port: 22
  collections: [ansible.builtin]
  tasks:
    - debug: { msg: "{{ [ansible_user, ansible_ssh_user, ansible_port, ansible_ssh_port, ansible_connection, ansible_ssh_host, environment] | map('default', 'none') }}" }
    - debug: { msg: "{{ [ansible_version.minor, ansible_verbosity, inventory_dir | basename, play_hosts, role_names, role_name | default('none')] }}" }
    - { command: id -un, register: who, changed_when: false }
a group that the inventory lacks is empty:
  plays:
    - { hosts: "web:&cfs_image", tasks: [fail: {}] }
    - { hosts: "cfs_image[0]", tasks: [fail: {}] }
    - { hosts: "web:!cfs_image", tasks: [debug: { msg: "{{ ansible_play_hosts }}" }] }
prompts with no terminal:
  flags: [-e, given=seven]
  vars: { word: lower, plain: loses }
  vars_prompt:
    - { name: given, private: false }
    - { name: plain, default: 5, private: false }
    - { name: made, default: "{{ word | upper }}" }
  tasks: [debug: { msg: "{{ [given, plain, made] }}" }]
add_host and group_by:
  files:
    group_vars/heavy.yaml: "colour: red\nshade: dark"
    group_vars/scales.yaml: "colour: blue\nunit: kg"
    host_vars/alias.yaml: "shade: light"
  plays:
    - hosts: web
      tasks:
        - { group_by: { key: heavy, parents: scales }, when: weight == 20, register: grouped }
        - { group_by: key=heavy parents=scales, when: weight == 20 }
        - add_host: { name: alias, groups: "heavy, added", ansible_host: db1, shade: own, said: !unsafe "{{ raw }}" }
          register: added
        - { add_host: { name: "{{ item }}", group: added }, loop: [db1, alias] }
        - debug: { msg: "{{ group_names }} {{ groups.scales }} {{ colour | default('none') }}" }
    - hosts: added:never_made
      tasks:
        - debug: { msg: "{{ group_names }} {{ [colour, shade, unit, said] | map('default', 'none') }}" }
    - hosts: alias
      tasks: [copy: { dest: /case/made, content: "{{ inventory_hostname }}" }]
delegate_facts:
  hosts: web
  tasks:
    - { set_fact: { mark: "{{ item }}" }, delegate_to: "{{ item }}", delegate_facts: true, loop: [db1, web2], run_once: true }
    - { setup: {}, delegate_to: db1, delegate_facts: true, when: inventory_hostname == 'web1' }
    - debug: { msg: "{{ mark | default('none') }} {{ hostvars.db1.mark }} {{ hostvars.db1.ansible_system }} {{ ansible_system is defined }}" }
module_defaults:
  module_defaults:
    ansible.builtin.file: { state: directory, mode: "0700" }
    debug: { msg: "outer {{ inventory_hostname }}" }
  tasks:
    - file: { path: /case/a }
    - file: { path: /case/b, mode: "0750" }
    - file: { path: /case/c, mode: "{{ omit }}" }
    - module_defaults: { file: { state: directory } }
      block: [file: { path: /case/d }, debug: {}]
vars_files by host:
  hosts: web
  files:
    vars/web1.yaml: "own: one\nboth: host"
    vars/other.yaml: "own: other\nboth: host"
    vars/last.yaml: "both: last"
    Linux.yaml: "system: known"
  vars: { own: play }
  vars_files: [["{{ inventory_hostname }}.yaml", other.yaml], "{{ ansible_system }}.yaml", last.yaml, "no-{{ weight }}.yaml"]
  tasks:
    - debug: { msg: "{{ own }} {{ both }} {{ system | default('not yet') }}" }
    - setup: { gather_subset: min }
    - debug: { msg: "{{ system }}" }
end_role and end_batch:
  hosts: web
  serial: 1
  files:
    roles/short/tasks/main.yaml: |
      - block: [{ meta: end_role, when: weight == 20 }]
        always: [debug: { msg: always }]
      - debug: { msg: "{{ ansible_role_name }} of {{ ansible_play_role_names | unique }}" }
  roles: [short]
  tasks:
    - { include_role: { name: short }, loop: [1, 2] }
    - debug: { msg: after }
    - { meta: end_batch, when: inventory_hostname == 'web1' }
    - meta: reset_connection
    - meta: refresh_inventory
    - { command: echo last, changed_when: false }
clear_facts:
  plays:
    - gather_facts: true
      tasks:
        - set_fact: { kept: "{{ ansible_system }}" }
        - meta: clear_facts
        - debug: { msg: "{{ kept }} {{ ansible_system is defined }}" }
    - { gather_facts: true, tasks: [debug: { msg: "{{ ansible_system }}" }] }
force_handlers and order:
  hosts: web
  order: reverse_sorted
  force_handlers: true
  tasks:
    - { debug: { msg: "{{ ansible_play_batch }}" }, changed_when: true, notify: H }
    - { fail: {}, when: weight == 20 }
  handlers: [{ name: H, copy: { dest: /case/handled, content: x } }]
break_when:
  tasks:
    - debug: { msg: "{{ item }} {{ ansible_loop.allitems is defined }}" }
      loop: [1, 2, 3]
      loop_control: { break_when: item == 2, extended: true, extended_allitems: false }
    - { command: "echo {{ item }}", changed_when: false, register: said, loop: [a, b], loop_control: { break_when: [said.stdout == 'a'] } }
argument specs:
  ignore: [checked]
  files:
    roles/strict/tasks/main.yaml: "- debug: { msg: ran }"
    roles/strict/tasks/other.yaml: "- debug: { msg: other }"
    roles/strict/meta/argument_specs.yml: |
      argument_specs:
        main:
          options:
            mode: { choices: [drain, cordon], required: true }
  roles: [{ role: strict, mode: drain }]
  tasks:
    - { block: [{ include_role: { name: strict }, vars: { mode: darin } }], rescue: [debug: { msg: stopped }] }
    - include_role: { name: strict, tasks_from: other }
    - include_role: { name: strict, rolespec_validate: false }
    - validate_argument_spec: { argument_spec: { x: "{{ item.0 }}" }, provided_arguments: "{{ item.1 }}" }
      ignore_errors: true
      register: checked
      loop:
        - [{ type: int }, { x: "5" }]
        - [{ type: int }, { x: 5.5 }]
        - [{ type: int }, { x: "5.0" }]
        - [{ type: int }, { x: true }]
        - [{ type: int }, { x: null }]
        - [{ type: int, default: 1 }, { x: null }]
        - [{ type: str, required: true }, { x: null }]
        - [{ type: str, default: a }, { x: null }]
        - [{ choices: [a] }, { x: null }]
        - [{ type: str }, { x: [1] }]
        - [{ type: bool }, { x: "yes" }]
        - [{ type: bool }, { x: 2 }]
        - [{ type: float }, { x: 1e }]
        - [{ type: list, elements: int }, { x: "1,2" }]
        - [{ type: list, elements: int }, { x: [1, b] }]
        - [{ type: list, choices: [a, b] }, { x: [a, c] }]
        - [{ type: list }, { x: { a: 1 } }]
        - [{ type: dict }, { x: a=1 b=2 }]
        - [{ type: dict }, { x: word }]
        - [{ type: bytes }, { x: 2K }]
        - [{ choices: [1, 2] }, { x: 1 }]
        - [{ type: int, choices: [1, 2] }, { x: "1" }]
        - [{ choices: ["yes", "no"] }, { x: true }]
        - [{ aliases: [y], required: true }, { y: 1 }]
        - [{}, { z: 1 }]
        - [{ type: dict, options: { a: { required: true } } }, { x: {} }]
        - [{ type: dict, options: { a: { required: true } } }, {}]
        - [{ type: list, elements: dict, options: { a: {} } }, { x: [{ b: 1 }] }]
        - [{ type: dict, options: { a: {}, b: {} }, mutually_exclusive: [[a, b]] }, { x: { a: 1, b: 2 } }]
        - [{ type: dict, options: { a: {}, b: {} }, required_one_of: [[a, b]] }, { x: {} }]
        - [{ type: dict, options: { a: {}, b: {} }, required_together: [[a, b]] }, { x: { a: 1 } }]
        - [{ type: dict, options: { a: {}, b: {} }, required_if: [[a, z, [b]]] }, { x: { a: z } }]
        - [{ type: dict, options: { a: {}, b: {} }, required_by: { a: b } }, { x: { a: z } }]
    - debug: { msg: "{% for one in checked.results %}{{ loop.index }}{{ '-' if one is failed else '+' }} {% endfor %}" }
async:
  ignore: [ansible_job_id, results_file, cmd, attempts, late]
  tasks:
    - { command: echo waited, async: 30, poll: 1, register: waited, changed_when: false }
    - shell: echo out; echo err >&2; echo "$WORD $PWD" >made
      args: { chdir: /case }
      environment: { WORD: set }
      async: 30
      poll: 0
      register: started
      undo: rm made
    - { async_status: { jid: "{{ started.ansible_job_id }}" }, register: job, until: job.finished, retries: 20, delay: 1 }
    - { shell: exit 3, async: 30, poll: 0, register: doomed, undo: "true" }
    - { async_status: { jid: "{{ doomed.ansible_job_id }}" }, register: bad, until: bad is finished, retries: 20, delay: 1, ignore_errors: true }
    - { async_status: { jid: "1.2" }, ignore_errors: true }
gather_subset and fact_path:
  given: |
    echo '{"rack": 7}' >/case/site.fact
  gather_facts: true
  gather_subset: ["!all"]
  gather_timeout: 20
  fact_path: /case
  tasks: [debug: { msg: "{{ ansible_local.site.rack }} {{ ansible_system }} {{ ansible_memtotal_mb is defined }}" }]
