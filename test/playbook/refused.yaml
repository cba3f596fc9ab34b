# Each case lists every error, in order, by the start of "line: message (hint)".
a misspelt keyword:
  tasks: |
    - command: uptime
      whn: busy
  errors: |
    4: a task does not take "whn" (did you mean "when"?)
the same key twice:
  tasks: |
    - command: uptime
      when: a
      when: b
  errors: |
    5: the key "when" is given twice (it is also on line 4
a Go template:
  tasks: |
    - shell: docker ps --format '{{.Status}}'
  errors: |
    3: {{.Status}} is not a Jinja expression (...{% raw %}{{.Status}}{% endraw %}
all problems at once:
  tasks: |
    - comand: uptime
      becom: true
    - debug: { mgs: hello }
    - command: uptime
      when: a ==
      retries: many
  errors: |
    3: there is no module "comand" (did you mean "command"?)
    4: a task does not take "becom" (did you mean "become"?)
    5: debug has no option "mgs" (did you mean "msg"?)
    7: ...
    8: "retries" must be a whole number, 0 or more, not "many"
modules that are left out:
  tasks: |
    - ansible.builtin.pip: { name: haproxy }
    - community.general.apk: { name: haproxy }
    - include: more.yaml
    - assemble:
    - acme.storage.frobnicate: {}
  errors: |
    3: "ansible.builtin.pip" is not a supported module (have it in an Ansible on this machine, or use command
    4: "community.general.apk" is not a supported module (have it in an Ansible
    5: "include" is not a supported module (use import_tasks or include_tasks)
    6: "assemble" is not a supported module (use template
    7: there is no module "acme.storage.frobnicate" (have it in an Ansible
keywords that are left out:
  tasks: |
    - command: uptime
      become_flags: -i
      with_filetree: files
      become_method: su
      listen: topic
  errors: |
    4: a task does not take "become_flags" (sudo is run with fixed flags
    5: a task does not take "with_filetree" (register a find
    6: "become_method" must be sudo, not "su"
    7: a task does not take "listen" (only a handler listens
tasks of the wrong shape:
  tasks: |
    - uptime
    - name: Nothing
    - command: uptime
      shell: uptime
    - command: uptime
      chdir: /
    - command: true
    - rescue: []
  errors: |
    3: an item of "tasks" must be a task, not "uptime"
    4: the task has no module
    6: the task has two modules, command and shell
    8: "chdir" is an argument of command (indent it
    9: "command" must be text, not true (put it in quotes)
    10: "rescue" and "always" need a "block"
arguments that cannot be read:
  tasks: |
    - debug: msg=two words
    - command: echo "open
    - debug: "{{ options }}"
    - ping: warn=false
    - assert: { that: [a ==], quiet: perhaps }
    - set_fact: { a-b: 1 }
    - command: uptime
      args: "{{ more }}"
  errors: |
    3: debug takes named arguments, and "words" has no name
    4: a quote in the arguments of command is never closed
    5: debug takes named arguments...(name each argument
    6: ping has no option "warn"
    7: ...
    7: assert's "quiet" must be true or false
    8: "a-b" cannot be the name of a variable
    10: "args" must be a mapping of arguments
loops:
  tasks: |
    - { ping: , loop: servers }
    - { ping: , loop: [1], with_items: [2] }
    - { block: [], loop: [1] }
    - { ping: , loop: [1], loop_control: { loop_vr: x } }
  errors: |
    3: "loop" must be a list, not "servers" (for a variable, write "{{ servers }}")
    4: the task has two loops
    5: a block does not take "loop" (to repeat several tasks
    6: loop_control does not take "loop_vr" (did you mean "loop_var"?)
repair keywords where they mean nothing:
  tasks: |
    - { probe: uptime, undo: "true" }
    - { haproxy_reload: , repeatable: true }
    - { command: a, undo: b, irreversible: true }
    - { command: a, changed_when: false, irreversible: true }
    - { command: a, undo: }
    - { command: a, undo: false }
    - { probe: a, consecutive: 2 }
    - { probe: a, until: done, retries: 2, consecutive: 4 }
  errors: |
    3: "undo" is only for a command that changes something
    4: "repeatable" is only for a command
    5: a task with an undo is not irreversible
    6: a read-only task is not irreversible
    7: "undo" must be a shell line or reload, not nothing
    8: "undo" must be a shell line or reload, not false
    9: "consecutive" needs "until"
    10: until cannot hold 4 times in a row in 3 tries
templates in every place:
  playbook: |
    - hosts: "{{ a"
      vars: { deep: [{ x: "{{ a | nosuch }}" }] }
      tasks:
        - name: "{% if %}"
          command: uptime
          undo: "{{ ) }}"
          environment: { A: "{{" }
          failed_when: { rc: 1 }
  errors: |
    1: ...
    2: ...nosuch
    4: ...
    6: ...
    7: ...
    8: "failed_when" must be an expression, not a mapping
changes where only reading is allowed:
  playbook: |
    detect:
      - hosts: all
        on_failure: keep
        tasks:
          - command: uptime
          - include_tasks: reload.yaml
          - { command: uptime, changed_when: false }
    plays:
      - hosts: all
        temporary:
          for: 1h
          check:
            - shell: uptime
  files: { reload.yaml: "- haproxy_reload:" }
  errors: |
    3: "on_failure" means nothing in detect
    5: command could change a host, and detect may only read (if the command only reads, use probe)
    13: shell could change a host, and a temporary play's check may only read
    reload.yaml:1: haproxy_reload could change a host, and detect may only read
plays:
  playbook: |
    - tasks: []
    - hosts: all
      strategy: host_pinned
      serial: some
      on_failure: rolback
      max_fail_percentage: 120
      temporary: {}
      sudo: true
      tasks: { ping: }
    - { name: A task, ping: }
    - hosts: ""
  errors: |
    1: the play has no "hosts"
    3: "strategy" must be linear or free, not "host_pinned"
    4: "serial" must be a number of hosts or a percentage
    5: "on_failure" must be one of...(did you mean "rollback"?)
    6: "max_fail_percentage" must be a number from 0 to 100
    7: "temporary" needs "for"
    8: a play does not take "sudo" (write become: true
    9: "tasks" must be a list of tasks, not a mapping
    10: this is no play
    11: "hosts" is empty
the header:
  playbook: |
    titel: Typo
    outcome: fixes
    inputs:
      a: { type: integer }
      b: { type: int, default: 0, min: 1 }
      c: { min: 1 }
      d: { pattern: "(" }
      e: 5
      f: { type: duration, min: 1h, max: 1m }
    plays: []
  errors: |
    1: a playbook's header does not take "titel" (did you mean "title"?)
    2: "outcome" must be cures or contains
    4: "type" must be one of int,
    5: "default" must be at least 1, not 0
    6: "min" is only for an int or a duration
    7: ...
    8: "e" must be a mapping, not 5
    9: "max" is less than "min"
an empty file: { playbook: "# nothing\n", errors: the playbook is empty }
a play with no dash: { playbook: "hosts: all\ntasks: []", errors: "1: a playbook is a list of plays" }
files that are missing:
  playbook: |
    - hosts: all
      vars_files: [vault.yaml, "{{ ansible_os_family }}.yaml"]
      roles: [wbe]
      tasks:
        - import_tasks: restrat.yaml
        - include_tasks: gone.yaml
        - import_role: { name: web, tasks_from: other }
        - import_tasks: "{{ loop }}"
          vars: { loop: "{{ loop }}" }
  files: { restart.yaml: "", roles/web/tasks/main.yml: "", vault.yaml: "$ANSIBLE_VAULT;1.1;AES256\n3132" }
  errors: |
    2: ...vault.yaml cannot be read as Ansible Vault's
    3: there is no role "wbe" (did you mean "web"?)
    5: there is no file "restrat.yaml" (did you mean "restart.yaml"?)
    6: there is no file "gone.yaml"
    7: there is no file "other.yml"
    8: "loop" is defined by itself
keywords that an import or include would drop:
  tasks: |
    - { include_tasks: a.yaml, become: true }
    - { import_tasks: a.yaml, loop: [1] }
    - { import_tasks: a.yaml, register: r }
    - import_tasks: { file: a.yaml, apply: {} }
    - meta: clear_all
  files: { a.yaml: "- ping:" }
  errors: |
    3: include_tasks does not take "become" (it would not reach the included tasks: put it under apply
    4: import_tasks does not take "loop"
    5: import_tasks does not take "register" (put it on the tasks inside)
    6: import_tasks does not take "apply"
    7: "meta" must be one of flush_handlers,
a file that is imported twice is faulted once:
  tasks: |
    - import_tasks: a.yaml
    - import_tasks: a.yaml
  files: { a.yaml: "- pnig:" }
  errors: |
    a.yaml:1: there is no module "pnig"
circles:
  playbook: |
    - hosts: all
      roles: [a]
      tasks: [import_tasks: a.yaml]
    - import_playbook: site.yaml
  files:
    a.yaml: "- import_tasks: b.yaml"
    b.yaml: "- import_tasks: a.yaml"
    roles/a/meta/main.yml: "dependencies: [b]"
    roles/b/meta/main.yml: "dependencies: [a]"
  errors: |
    roles/b/meta/main.yml:1: the imports go in a circle: ...
    b.yaml:1: the imports go in a circle: a.yaml > b.yaml > a.yaml
    4: the imports go in a circle
handlers:
  playbook: |
    - hosts: all
      handlers:
        - { name: A, meta: flush_handlers }
        - { name: B, include_role: { name: b } }
        - { block: [], rescue: [] }
      tasks: [{ command: uptime, notify: A }]
  errors: |
    3: a handler cannot flush handlers
    4: a role cannot be a handler
    5: handlers cannot have "rescue"
an import that would lose a detect section:
  playbook: "- import_playbook: other.yaml"
  files: { other.yaml: "detect: [hosts: all]\nplays: []" }
  errors: |
    1: other.yaml has a "detect" section
a variable file that is no mapping:
  tasks: "- include_vars: list.yaml"
  files: { vars/list.yaml: "- a" }
  errors: |
    vars/list.yaml:1: the file must be a mapping of variables, not a list
a slip in a template file:
  tasks: |
    - template: { src: a.j2, dest: /a }
  files: { templates/a.j2: "one\ntwo\n{{ x | nofilter }}\n" }
  errors: |
    templates/a.j2:3: the filter "nofilter" is not supported
a unit on the minutes of a pause:
  tasks: |
    - pause: { minutes: 5m }
  errors: |
    3: pause's "minutes" must be a number, with no unit
keywords that cannot be honoured together:
  playbook: |
    - hosts: all
      strategy: free
      user: a
      remote_user: b
      module_defaults: { copy: "{{ shared }}" }
      tasks:
        - { ping: , async: 5, poll: 0, run_once: true }
        - meta: end_role
  errors: |
    2: under strategy: free, Ansible ignores the run_once
    3: "user" is the older name
    5: "copy" must be a mapping of arguments
    7: poll: 0 is for command and shell
    8: end_role stands outside any role
ignore_errors on an include that has templates of its own:
  tasks: |
    - { include_tasks: a.yaml, ignore_errors: true }
    - { include_tasks: a.yaml, ignore_errors: true, when: go }
    - { include_tasks: "{{ a }}", ignore_errors: true }
  files: { a.yaml: "- ping:" }
  errors: |
    4: include_tasks does not take "ignore_errors"
    5: include_tasks does not take "ignore_errors"
a template for a module's name:
  tasks: |
    - action: "{{ tool }} name=vim"
    - { action: "{{ ansible_pkg_mgr }} name=vim", module_defaults: { package: { state: absent } } }
  errors: |
    3: the module's name cannot be a template
    4: the module's name cannot be a template
include among plays:
  playbook: |
    - include: other.yaml
  errors: |
    1: this is no play: it has no "hosts" (write import_playbook
