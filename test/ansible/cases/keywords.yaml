when with a list:
  tasks:
    - { debug: { msg: both }, when: [weight > 5, region == 'north'] }
    - { debug: { msg: one }, when: [weight > 5, region == 'south', missing], register: r }
    - { debug: { msg: never }, when: false, register: literal }
when with an undefined name fails:
  tasks:
    - { debug: { msg: a }, when: missing is defined and missing > 1 }
    - { debug: { msg: b }, when: missing > 1 }
when is checked before the arguments:
  tasks:
    - { debug: { msg: "{{ missing }}" }, when: missing is defined }
result tests:
  tasks:
    - { command: "true", register: ran }
    - { command: "false", register: bad, ignore_errors: true }
    - { command: "true", register: passed, when: false }
    - debug: { msg: "{{ item is changed }} {{ item is failed }} {{ item is succeeded }} {{ item is skipped }}" }
      loop: ["{{ ran }}", "{{ bad }}", "{{ passed }}"]
changed_when:
  tasks:
    - { command: echo same, register: r, changed_when: "'new' in r.stdout" }
    - { command: echo new, register: s, changed_when: [s.rc == 0, "'new' in s.stdout"] }
    - { debug: { msg: forced }, changed_when: true }
    - { copy: { dest: /case/f, content: x }, changed_when: false }
failed_when:
  tasks:
    - { shell: exit 1, register: r, failed_when: "r.rc not in [0, 1]" }
    - { command: echo ERROR, register: s, failed_when: [s.rc == 0, "'ERROR' in s.stdout"], ignore_errors: true }
    - { slurp: { src: /case/missing }, failed_when: false }
a failure ends only its host:
  hosts: all
  tasks:
    - { fail: {}, when: inventory_hostname == 'web2' }
    - debug: { msg: "{{ ansible_play_hosts }} {{ ansible_play_batch }}" }
ignore_errors from a template:
  tasks:
    - { fail: {}, ignore_errors: "{{ weight > 5 }}" }
    - { fail: {}, ignore_errors: "{{ weight > 50 }}" }
until holds on a later try:
  tasks:
    - shell: echo x >> /case/tries; wc -l < /case/tries
      undo: rm -f /case/tries
      register: r
      until: r.stdout | int >= 3
      retries: 5
      delay: 0
until never holds:
  tasks:
    - shell: echo x >> /case/tries
      undo: rm -f /case/tries
      register: r
      until: r.rc == 9
      retries: 2
      delay: 0
      ignore_errors: true
retries without until:
  tasks:
    - shell: echo x >> /case/tries; test $(wc -l < /case/tries) = 2
      undo: rm -f /case/tries
      register: r
      retries: 3
      delay: 0
environment is layered:
  environment: { A: play, B: play, C: play }
  vars: { extra: { C: "it's $task", N: 5 } }
  tasks:
    - environment: { B: block }
      block:
        - { shell: echo "$A $B $C $N", environment: "{{ extra }}", register: r }
become another user:
  given: mkdir mine; chown alice mine
  tasks:
    - { shell: id -un; echo $HOME, become: true, become_user: alice, register: r }
    - { command: id -un, become_user: alice, register: without }
    - { lineinfile: { path: /case/mine/f, line: x, create: true }, become: true, become_user: alice }
become for a play:
  become: true
  become_user: alice
  tasks:
    - { command: id -un, register: r }
    - { command: id -un, become: false, register: off_again }
    - { lineinfile: { path: /case/f, line: x, create: true }, ignore_errors: true }
remote_user:
  given: usermod -p "*" alice; install -d -o alice ~alice/.ssh; ssh-keygen -y -f /root/.ssh/id_rsa > ~alice/.ssh/authorized_keys
  remote_user: alice
  tasks:
    - { command: id -un, register: r }
timeout ends a task:
  tasks:
    - { command: sleep 3, timeout: 1, ignore_errors: true }
    - debug: { msg: after }
throttle takes hosts in turn:
  hosts: all
  tasks:
    - shell: mkdir /case/busy && sleep 0.1 && rmdir /case/busy
      delegate_to: web1
      throttle: 1
no_log still registers:
  tasks:
    - { command: echo 7, no_log: true, register: r }
    - assert: { that: r.stdout == '7' }
  ignore: [r]
args and vars on a task:
  tasks:
    - copy: { dest: /case/f }
      args: { content: "{{ word }}", mode: "0600" }
      vars: { word: "{{ region | upper }}" }
      diff: false
omit drops an argument:
  tasks:
    - copy: { dest: "/case/{{ item.name }}", content: x, mode: "{{ item.mode | default(omit) }}" }
      loop: [{ name: a }, { name: b, mode: "0600" }]
check_mode on one task:
  tasks:
    - { copy: { dest: /case/f, content: x }, check_mode: true }
    - { stat: { path: /case/f }, register: r }
a check run changes nothing:
  given: echo 'pool 1' > f
  flags: [--check]
  tasks:
    - { command: id -un, check_mode: false, changed_when: false, register: r }
    - lineinfile: { path: /case/f, regexp: ^pool, line: pool 2 }
    - file: { path: /case/d, state: directory }
    - debug: { msg: "{{ ansible_check_mode }} {{ r.stdout }}" }
tags choose tasks:
  flags: [--tags, "a,b"]
  tasks:
    - { debug: { msg: a }, tags: a }
    - { debug: { msg: c }, tags: [c] }
    - { debug: { msg: untagged } }
    - { debug: { msg: always }, tags: always }
    - { debug: { msg: asked for }, tags: [never, b] }
    - { tags: b, block: [debug: { msg: inherited }] }
tags are skipped:
  flags: [--skip-tags, a]
  plays:
    - tags: a
      tasks: [debug: { msg: play }]
    - tasks:
        - { debug: { msg: a }, tags: [a, b] }
        - { debug: { msg: b }, tags: b }
        - { debug: { msg: never }, tags: never }
an unreachable host leaves:
  plays:
    - hosts: web
      vars: { ansible_port: "{{ 9 if inventory_hostname == 'web2' else 22 }}", ansible_ssh_common_args: -o ControlPath=none }
      tasks:
        - ping:
        - debug: { msg: reached }
ignore_unreachable:
  vars: { ansible_port: 9 }
  ignore: [r]
  tasks:
    - { ping: {}, ignore_unreachable: true, register: r }
    - debug: { msg: "{{ r.unreachable }}" }
