run once, in their own order:
  tasks:
    - { copy: { dest: /case/f, content: x }, notify: [Second, First] }
    - { debug: { msg: again }, changed_when: true, notify: Second }
    - debug: { msg: last task }
  handlers:
    - { name: First, debug: { msg: first } }
    - { name: Second, debug: { msg: second } }
    - { name: Third, debug: { msg: third } }
need a change:
  given: printf x > f
  tasks:
    - { copy: { dest: /case/f, content: x }, notify: Reload }
  handlers: [{ name: Reload, debug: { msg: reload } }]
listen to a topic:
  tasks:
    - { debug: { msg: x }, changed_when: true, notify: web changed }
  handlers:
    - { name: A, debug: { msg: a }, listen: web changed }
    - { debug: { msg: b }, listen: [other, web changed] }
    - { name: C, debug: { msg: c }, listen: web changed, when: weight > 99 }
are flushed:
  tasks:
    - { debug: { msg: one }, changed_when: true, notify: H }
    - meta: flush_handlers
    - meta: flush_handlers
    - { debug: { msg: two }, changed_when: true, notify: H }
  handlers: [{ name: H, debug: { msg: handler } }]
notify each other:
  tasks:
    - { debug: { msg: x }, changed_when: true, notify: A }
  handlers:
    - { name: A, debug: { msg: a }, changed_when: true, notify: B }
    - { name: B, debug: { msg: b } }
run after each section:
  pre_tasks: [{ debug: { msg: pre }, changed_when: true, notify: H }]
  post_tasks: [{ debug: { msg: post }, changed_when: true, notify: H }]
  tasks: [{ debug: { msg: main }, changed_when: true, notify: H }]
  handlers: [{ name: H, debug: { msg: handler } }]
do not run on a failed host:
  hosts: web
  tasks:
    - { debug: { msg: x }, changed_when: true, notify: H }
    - { fail: {}, when: weight == 10 }
  handlers: [{ name: H, debug: { msg: handler } }]
run only where notified:
  hosts: all
  tasks:
    - { debug: { msg: "{{ item }}" }, loop: [5, 20], changed_when: item == weight, notify: H }
  handlers: [{ name: H, debug: { msg: handler } }]
can fail:
  tasks:
    - { debug: { msg: x }, changed_when: true, notify: [A, B] }
  post_tasks: [debug: { msg: not reached }]
  handlers:
    - { name: A, command: "false" }
    - { name: B, debug: { msg: not reached } }
have templated names:
  vars: { unit: queue }
  tasks:
    - { debug: { msg: x }, changed_when: true, notify: "Restart {{ unit }}" }
  handlers: [{ name: "Restart {{ unit }}", debug: { msg: "{{ unit }}" } }]
include tasks:
  files: { steps.yaml: "- debug: { msg: one }\n- debug: { msg: two }\n" }
  tasks:
    - { debug: { msg: x }, changed_when: true, notify: Steps }
  handlers: [{ name: Steps, include_tasks: steps.yaml }]
run after a rescue:
  tasks:
    - block:
        - { debug: { msg: x }, changed_when: true, notify: H }
        - fail:
      rescue: [debug: { msg: rescued }]
  handlers: [{ name: H, debug: { msg: handler } }]
