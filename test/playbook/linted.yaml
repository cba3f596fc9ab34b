a command with no undo:
  tasks: |
    - command: restart
    - { command: restart, undo: stop }
    - { command: restart, irreversible: true }
    - { command: uptime, changed_when: false }
  warnings: |
    3: this command has no undo
an undo that removes something, even after its command failed:
  tasks: |
    - { command: kubectl create configmap a, undo: kubectl delete configmap a }
    - { command: mkdir /a, undo: rmdir /a }
    - { command: useradd a, undo: userdel a }
    - { command: mkdir /a, undo: rmdir /a, undo_if: succeeded }
    - { command: tar xf a, undo: rm -r a, undo_if: ran }
    - { command: hold, undo: release /etc/rm --model=drop-in }
  warnings: |
    3: this undo also runs if the command fails, and may then remove what was there before (add undo_if: succeeded
    4: this undo also runs
    5: this undo also runs
names:
  playbook: |
    inputs: { pool: { default: 1 } }
    plays:
      - hosts: all
        vars: { size: 1 }
        tasks:
          - { probe: uptime, register: load }
          - set_fact: { busy: "{{ load.rc }}" }
          - debug: { msg: "{{ [pool, size, busy, item, groups, ansible_hostname, from_inventory] }}" }
            loop: [1]
          - debug: { msg: "{{ maybe | default(1) }} {{ tested }}" }
            when: tested is defined
          - debug: { msg: "{{ laod.rc }}" }
          - assert: { that: elsewhere }
          - debug: { var: ansible_hostnme }
  known: [groups, from_inventory]
  warnings: |
    12: nothing sets "laod" (did you mean "load"?)
    13: nothing sets "elsewhere" (declare it
    14: nothing sets "ansible_hostnme" (did you mean "ansible_hostname"?)
a variable file that is chosen in the run may set anything:
  tasks: |
    - include_vars: "{{ inventory_hostname }}.yaml"
    - debug: { var: elsewhere }
  warnings: ""
notify:
  playbook: |
    - hosts: all
      tasks:
        - { ping: , notify: [Reload, web, Relaod] }
      handlers:
        - { name: Reload, listen: web, ping: }
        - ping:
  warnings: |
    3: no handler answers to "Relaod" (did you mean "Reload"?)
    6: nothing can notify this handler
values that reach a shell:
  playbook: |
    inputs: { count: { type: int }, unit: {} }
    plays:
      - hosts: all
        tasks:
          - probe: head -{{ count }} {{ unit | quote }} {{ unit | safe }} {{ unit | int }}
          - probe: cat {{ unit }}
          - command: stop {{ unit }}
            undo: start {{ unit | lower }}
  warnings: |
    6: {{ unit }} reaches a shell unquoted
    7: {{ unit | lower }} reaches a shell unquoted
what does nothing:
  playbook: |
    detect:
      - hosts: all
        tasks:
          - { command: uptime, changed_when: false, delay: 1 }
    plays: [hosts: all]
  warnings: |
    2: detect has no finding
    4: a dry run passes over this command (use probe)
    4: "delay" does nothing
a misspelt keyword on a role:
  playbook: "- { hosts: all, roles: [{ role: a, whn: x, port: 80 }] }"
  files: { roles/a/tasks/main.yml: "- ping:" }
  warnings: |
    1: "whn" is no keyword, so it sets a variable for the role (did you mean "when"?)
    1: "port" sets a variable here
loop_control with no loop:
  tasks: |
    - { ping: , loop_control: { pause: 5 } }
  warnings: |
    3: "loop_control" does nothing without a loop
a fix that ignores what detect found:
  playbook: |
    detect:
      - hosts: web
        tasks: [{ probe: uptime, register: load }, { finding: busy, when: load.rc }]
    plays:
      - { hosts: web, tasks: [{ ping: }, &fix { file: { path: /a, state: touch } }, *fix] }
      - { hosts: all, tasks: [{ file: { path: /b, state: touch }, when: "'db' in group_names" }] }
      - { hosts: web, tasks: [{ set_fact: { mode: 1 } }, { file: { path: /c, state: touch }, when: mode }] }
      - { hosts: web, tasks: [{ file: { path: /d, state: touch } }, { assert: { that: load.rc } }] }
  warnings: |
    5: a finding on one host makes this change on every host of web (give the play hosts: affected
    6: a finding on one host makes this change on every host of all
    7: a finding on one host
    8: a finding on one host
  known: [group_names]
a fix that heeds what detect found:
  playbook: |
    detect:
      - hosts: web
        tasks: [{ probe: uptime, register: load }, { finding: busy, when: load.rc }]
      - { hosts: db, tasks: [{ finding: the site is down, run_once: true }] }
    plays:
      - { hosts: "web:&affected", tasks: [&fix { file: { path: /a, state: touch } }] }
      - { hosts: web, vars: { busy: "{{ load.rc }}" }, tasks: [{ <<: *fix, when: busy }] }
      - { hosts: web, tasks: [{ set_fact: { high: "{{ load.rc }}" } }, { <<: *fix, when: high }] }
      - { hosts: web, tasks: [{ meta: end_host, when: not runbook_findings }, *fix] }
      - { hosts: web, tasks: [{ <<: *fix, when: groups.affected | length > 0 }] }
      - { hosts: web, tasks: [{ <<: *fix, run_once: true }] }
      - { hosts: db, tasks: [*fix] }
  warnings: ""
  known: [groups, runbook_findings]
a backslash that starts no escape:
  tasks: |
    - debug:
        msg: |
          {{ [1, 2] | join('\n') }}
    - debug: { msg: "{{ [1, 2] | join('\n') }}" }
    - debug: { msg: '{{ "a" | regex_replace("\n", "") }}' }
  warnings: |
    4: join('\n') takes the backslash as it is
