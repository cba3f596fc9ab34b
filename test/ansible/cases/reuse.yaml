import_tasks hands its condition down:
  files: &steps
    steps.yaml: |
      - set_fact: { done: true }
      - debug: { msg: "{{ word | default('none') }} {{ item | default('-') }}" }
  tasks:
    - { import_tasks: steps.yaml, when: done is not defined }
    - { import_tasks: steps.yaml, vars: { word: given } }
include_tasks checks its condition once:
  files: *steps
  tasks:
    - { include_tasks: steps.yaml, when: done is not defined }
    - { include_tasks: steps.yaml, when: done is not defined }
include_tasks in a loop:
  files: *steps
  tasks:
    - { include_tasks: { file: steps.yaml }, loop: [a, b, c], when: item != 'b', vars: { word: "{{ item | upper }}" } }
include_tasks by a name for each host:
  hosts: all
  files: { web.yaml: "- debug: { msg: web }\n", db.yaml: "- debug: { msg: db }\n" }
  tasks:
    - include_tasks: "{{ 'web' if 'web' in group_names else 'db' }}.yaml"
    - debug: { msg: after }
nested includes and loops:
  files:
    tasks/outer.yaml: "- include_tasks: inner.yaml\n  loop: [1, 2]\n  loop_control: { loop_var: n }\n"
    tasks/inner.yaml: "- debug: { msg: '{{ item }}{{ n }}' }\n"
  tasks:
    - { include_tasks: tasks/outer.yaml, loop: [a, b] }
a file includes itself:
  files:
    count.yaml: |
      - set_fact: { n: "{{ n | default(0) + 1 }}" }
      - { include_tasks: count.yaml, when: n < 3 }
      - debug: { msg: "{{ n }}" }
  tasks: [include_tasks: count.yaml]
tags reach imports but not includes:
  files: *steps
  flags: [--tags, a]
  tasks:
    - { include_tasks: steps.yaml, tags: a, vars: { word: included } }
    - { import_tasks: steps.yaml, tags: a, vars: { word: imported } }
    - { include_tasks: { file: steps.yaml, apply: { tags: a } }, tags: a, vars: { word: applied } }
a failure in an include is rescued:
  files: { bad.yaml: "- fail:\n- debug: { msg: not reached }\n" }
  tasks:
    - block: [include_tasks: bad.yaml]
      rescue: [debug: { msg: rescued }]
a role has files, templates and handlers:
  files:
    roles/queue/tasks/main.yaml: |
      - copy: { src: motd, dest: /case/motd }
      - { template: { src: conf.j2, dest: /case/conf }, notify: Reload }
      - import_tasks: more.yaml
    roles/queue/tasks/more.yaml: "- debug: { msg: '{{ role_path }} {{ role_name }}' }\n"
    roles/queue/files/motd: "hello\n"
    roles/queue/templates/conf.j2: "pool {{ pool }}\n"
    roles/queue/defaults/main.yml: "pool: 5\n"
    roles/queue/handlers/main.yaml: "- { name: Reload, debug: { msg: reloaded } }\n"
  roles: [queue]
  tasks: [debug: { msg: "task {{ pool }}" }]
  pre_tasks: [debug: { msg: pre }]
a role runs once for the same parameters:
  files: &greet
    roles/greet/tasks/main.yaml: "- debug: { msg: '{{ word }} {{ own }}' }\n"
    roles/greet/tasks/other.yaml: "- debug: { msg: 'other {{ word }}' }\n"
    roles/greet/defaults/main.yaml: "word: default\n"
    roles/greet/vars/main.yaml: "own: role-vars\n"
  roles: [greet, greet, { role: greet, word: parameter }]
a role with a condition and tags:
  files: *greet
  flags: [--skip-tags, b]
  roles:
    - { role: greet, word: a, when: weight > 99 }
    - { role: greet, word: b, tags: b }
    - { role: greet, word: c }
a role's dependencies run first:
  files:
    roles/base/tasks/main.yaml: "- debug: { msg: 'base {{ level }}' }\n"
    roles/a/meta/main.yaml: "dependencies: [{ role: base, level: 1 }]\n"
    roles/a/tasks/main.yaml: "- debug: { msg: a }\n"
    roles/b/meta/main.yaml: "dependencies: [{ role: base, level: 1 }]\n"
    roles/b/tasks/main.yaml: "- debug: { msg: b }\n"
  roles: [a, b]
import_role shares its variables:
  files: *greet
  tasks:
    - import_role: { name: greet }
    - debug: { msg: "{{ word }} {{ own }}" }
include_role keeps its variables:
  files: *greet
  tasks:
    - include_role: { name: greet }
    - debug: { msg: "{{ word is defined }} {{ own is defined }}" }
include_role with tasks_from, in a loop:
  files: *greet
  tasks:
    - { include_role: { name: greet, tasks_from: other }, vars: { word: "{{ item }}" }, loop: [a, b] }
an included role brings its handlers:
  files:
    roles/r/tasks/main.yaml: "- { debug: { msg: task }, changed_when: true, notify: H }\n"
    roles/r/handlers/main.yaml: "- { name: H, debug: { msg: handler } }\n"
  tasks:
    - include_role: { name: r }
    - debug: { msg: after }
