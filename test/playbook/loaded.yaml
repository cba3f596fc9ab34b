# "nodes" lists the first play's tasks in order, and "play" its own fields; what is not named is not compared.
one-line arguments:
  tasks: |
    - ansible.builtin.command: dd if=/dev/zero  of="a b" chdir=/tmp count=1 creates='x y'
    - shell: |
        # it's a comment
        A=1 run \
          --now
        echo done
    - debug: msg="two  words\n" verbosity={{ a | default(0) }}
    - set_fact: a=1 b='{{ x["k"] }} y' c=
    - shell: echo {{ "chdir=/" }} 'removes=x'
    - command: uptime chdir=/wins
      args: { chdir: /loses, stdin: text }
    - finding: rc=1 on this host
    - local_action: command uptime chdir=/
    - local_action: { module: debug, msg: hello }
    - action: ping
    - command: |
        run \
          --now
  nodes:
    - { module: command, args: { cmd: 'dd if=/dev/zero  of="a b" count=1', chdir: /tmp, creates: x y } }
    - args: { cmd: "# it's a comment\nA=1 run \\\n  --now\necho done\n" }
    - args: { msg: "two  words\n", verbosity: "{{ a | default(0) }}" }
    - args: { a: "1", b: '{{ x["k"] }} y', c: "" }
    - args: { cmd: "echo {{ \"chdir=/\" }} 'removes=x'" }
    - args: { cmd: uptime, chdir: /wins, stdin: text }
    - args: { msg: rc=1 on this host }
    - { module: command, delegateTo: localhost, args: { cmd: uptime, chdir: / } }
    - { module: debug, delegateTo: localhost, args: { msg: hello } }
    - { module: ping, args: {} }
    - args: { cmd: "run --now\n" }
names that are made up are no templates:
  tasks: |
    - command: restart {{ item }} {% if a %}now{% endif %}
    - { command: login hunter2, no_log: true }
    - ping:
  nodes: [name: "command: restart <item> { % if a %}now{ % endif %}", name: command, name: ping]
keywords are handed down:
  playbook: |
    - hosts: [web, "!db"]
      become: yes
      tags: play
      environment: { A: 1 }
      serial: [1, 30%, 0]
      temporary: { for: 2h }
      tasks:
        - when: a
          tags: b, c
          vars: { x: 1, y: 1 }
          become_user: app
          notify: Reload
          block:
            - import_tasks: tasks/a.yaml
              when: [b, true]
              vars: { y: 2 }
              environment: "{{ more }}"
          always:
            - { ping: , become: no, notify: [], timeout: 2m }
  files:
    tasks/a.yaml: "- import_tasks: b.yaml"
    tasks/b.yaml: "- { command: a, when: c, changed_when: False, retries: 2 }"
  play: { hosts: "web,!db", serial: [1, 30%, 100%], onFailure: rollback, temporary: { for: 7200, check: [] } }
  nodes:
    - when: [a, b, "true", c]
      tags: [play, b, c]
      vars: { x: 1, y: 2 }
      become: true
      becomeUser: app
      notify: [Reload]
      environment: [A: 1, "{{ more }}"]
      changedWhen: ["false"]
      retry: { retries: 2, delay: 5, consecutive: 1 }
      folders: [/no-such-site/tasks, /no-such-site]
    - { when: [a], become: false, notify: [], timeout: 120 }
an include keeps its condition and tags, and passes on those around it:
  tasks: |
    - when: outer
      become: true
      block:
        - include_tasks: { file: a.yaml, apply: { tags: applied } }
          when: own
          tags: own
          run_once: true
          vars: { p: 1 }
          with_items: [1]
          loop_control: { loop_var: n }
  files: { a.yaml: "- ping:" }
  nodes:
    - { kind: include, when: [outer, own], tags: [own], runOnce: true, loop: { form: with_items, folder: files, source: [1], variable: n } }
    - { when: [outer], tags: [applied], become: true, params: { p: 1 }, vars: {}, runOnce: null }
variable files:
  playbook: |
    - hosts: all
      vars: [site: a, x: 1]
      vars_files:
        - "{{ site }}.yaml"
        - [missing.yaml, "{{ next }}.yaml"]
        - "{{ playbook_dir }}/{{ last }}.yaml"
  extra: { last: c }
  files: { vars/a.yaml: "x: 2\nnext: b", b.yaml: "y: 3\nlast: loses", c.yaml: "z: yes" }
  play: { vars: { site: a, x: 2, next: b, y: 3, last: loses, z: true } }
roles:
  playbook: |
    - hosts: all
      post_tasks: [{ name: post, ping: }]
      tasks: [{ name: task, ping: }]
      roles:
        - { role: web, port: 80, vars: { v: entry }, tags: web }
        - { role: db, tags: db }
      pre_tasks: [{ name: pre, ping: }]
  files:
    roles/web/meta/main.yml: "dependencies: [base]\ngalaxy_info: { author: x }"
    roles/web/defaults/main.yml: "d: web"
    roles/web/vars/main.yaml: "v: web\nw: web"
    roles/web/tasks/main.yml: "- { name: web, ping: }"
    roles/db/meta/main.yml: "dependencies: [base]"
    roles/db/defaults/main/one.yml: "d: db"
    roles/db/tasks/main.yml: "- { name: db, ping: }"
    roles/base/defaults/main.yml: "d: base\ne: base"
    roles/base/tasks/main.yml: "- { name: base, ping: }"
  flushes: true
  play: { defaults: { d: db, e: base }, vars: { v: web, w: web } }
  nodes:
    - name: pre
    - { action: flush_handlers, implicit: true, tags: [always] }
    - { name: base, tags: [web, db], params: { port: 80 }, defaults: { d: base, e: base } }
    - name: web
      role: { name: web, path: /no-such-site/roles/web }
      defaults: { d: web, e: base }
      vars: { v: entry, w: web }
      params: { port: 80 }
    - { name: db, defaults: { d: db, e: base }, params: {} }
    - { name: task, defaults: {} }
    - action: flush_handlers
    - name: post
    - action: flush_handlers
a role runs once for each set of parameters, and once for each import:
  playbook: |
    - hosts: all
      roles: [a, a, { role: a, n: 1 }, { role: a, n: 1 }]
      tasks:
        - import_role: name=a
        - import_role: { name: a, allow_duplicates: false }
        - import_role: { name: a, tasks_from: other }
  files: { roles/a/tasks/main.yml: "- ping:", roles/a/tasks/other.yml: "- { name: other, ping: }" }
  nodes: [params: {}, params: { n: 1 }, name: ping, name: other]
a dependency that a condition held back runs for the next role:
  playbook: "- { hosts: all, roles: [{ role: a, when: x }, { role: a, when: y }, b, a] }"
  files:
    roles/a/meta/main.yml: "dependencies: [base]"
    roles/b/meta/main.yml: "dependencies: [base]"
    roles/base/tasks/main.yml: "- ping:"
  nodes: [when: [x], when: [y, not ((x))], when: [not ((x)), not ((y))]]
a dependency runs once across includes and imports:
  tasks: |
    - include_role: name=a
    - include_role: name=a
    - import_role: name=a
  files: { roles/a/meta/main.yml: "dependencies: [base]", roles/base/tasks/main.yml: "- ping:" }
  nodes: [kind: include, name: ping, kind: include]
a dependency in a rescue runs again later:
  tasks: |
    - { block: [], rescue: [import_role: name=a] }
    - import_role: name=a
  files: { roles/a/meta/main.yml: "dependencies: [base]", roles/base/tasks/main.yml: "- ping:" }
  nodes: [name: ping, name: ping]
an included role keeps its variables unless it is public:
  tasks: |
    - include_role: { name: a }
    - ping:
    - include_role: { name: a, public: true }
    - ping:
  files: { roles/a/defaults/main.yml: "d: 1" }
  play: { defaults: {} }
  nodes: [kind: include, defaults: {}, kind: include, defaults: { d: 1 }]
a later list of handlers hides a name in an earlier one:
  playbook: |
    - hosts: all
      roles: [a]
      handlers:
        - { name: Reload, ping: , listen: [web] }
        - { name: Reload, ping: }
        - block: [{ name: Inner, ping: }]
        - import_tasks: more.yaml
  files:
    roles/a/handlers/main.yml: "- { name: Reload, ping: }"
    more.yaml: "- { listen: web, ping: }"
  topics: [["a : Reload"], [Reload, web], [Inner], [web]]
an imported playbook:
  playbook: |
    - import_playbook: sub/other.yaml
      when: go
      tags: t
      vars: { x: import }
  files: { sub/other.yaml: "- { hosts: all, vars: { x: own, y: own }, tasks: [ping: ] }" }
  play: { id: "1", folder: /no-such-site/sub, vars: { x: import, y: own } }
  nodes: [{ when: [go], tags: [t], vars: {} }]
a closer in a template's string:
  tasks: |
    - command: "docker inspect -f {{ '{{.Id}}' }} {{ name }} chdir=/"
    - set_fact: a={{ '}} b=c' }} d="{{ e[\"f\"] }}"
  nodes:
    - args: { cmd: "docker inspect -f {{ '{{.Id}}' }} {{ name }}", chdir: / }
    - args: { a: "{{ '}} b=c' }}", d: '{{ e["f"] }}' }
the host's package manager as the action:
  tasks: |
    - action: "{{ ansible_pkg_mgr }} name=vim state=absent"
    - action: { module: "{{ ansible_facts['pkg_mgr'] }}", name: vim }
  nodes:
    - { module: package, args: { use: "{{ ansible_pkg_mgr }}", name: vim, state: absent } }
    - { module: package, args: { use: "{{ ansible_facts['pkg_mgr'] }}", name: vim } }
