rescue handles a failure:
  tasks:
    - block:
        - { name: Break, shell: exit 3 }
        - debug: { msg: not reached }
      rescue:
        - debug: { msg: "{{ ansible_failed_task.name }} {{ ansible_failed_result.rc }}" }
      always:
        - debug: { msg: always }
    - debug: { msg: after }
rescue is passed over on success:
  tasks:
    - block: [debug: { msg: fine }]
      rescue: [debug: { msg: rescue }]
      always: [debug: { msg: always }]
always runs before the host fails:
  tasks:
    - block: [copy: { dest: /case/f, content: x }, fail: {}]
      always: [copy: { dest: /case/g, content: y }]
    - debug: { msg: not reached }
a failure in rescue:
  tasks:
    - block: [fail: {}]
      rescue: [fail: {}, debug: { msg: not reached }]
      always: [debug: { msg: always }]
    - debug: { msg: not reached }
nested blocks:
  tasks:
    - block:
        - block: [fail: { msg: inner }]
          always: [debug: { msg: inner always }]
        - debug: { msg: not reached }
      rescue: [debug: { msg: "{{ ansible_failed_result.msg }}" }]
a failure in always is rescued further out:
  tasks:
    - block:
        - block: [debug: { msg: fine }]
          always: [fail: {}, debug: { msg: not reached }]
      rescue: [debug: { msg: rescued }]
a block's condition is checked for each task:
  tasks:
    - when: done is not defined
      block:
        - set_fact: { done: true }
        - debug: { msg: skipped }
a block hands down its keywords:
  tasks:
    - vars: { word: block }
      ignore_errors: true
      block:
        - fail:
        - debug: { msg: "{{ word }}" }
      rescue: [debug: { msg: not reached }]
    - debug: { msg: "{{ word | default('gone') }}" }
only the failed host is rescued:
  hosts: web
  tasks:
    - block:
        - { fail: {}, when: weight == 20 }
        - debug: { msg: fine }
      rescue: [debug: { msg: rescued }]
    - debug: { msg: "{{ ansible_play_hosts }}" }
