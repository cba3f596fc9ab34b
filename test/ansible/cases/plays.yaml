host patterns:
  plays:
    - { hosts: "site:!web1", tasks: [debug: { msg: without }] }
    - { hosts: "site:&db", tasks: [debug: { msg: both }] }
    - { hosts: [db1, "web*"], tasks: [debug: { msg: "{{ ansible_play_hosts }}" }] }
    - { hosts: "web[0]", strategy: linear, tasks: [debug: { msg: first }] }
hosts from a variable, with a limit:
  flags: [-e, target=site, --limit, "web2,db1"]
  hosts: "{{ target }}"
  tasks: [debug: { msg: "{{ ansible_play_hosts }} {{ groups.web }}" }]
serial takes batches:
  hosts: all
  serial: 2
  tasks:
    - { debug: { msg: "{{ ansible_play_batch }} of {{ ansible_play_hosts }}" }, changed_when: true, notify: H }
    - { lineinfile: { path: /case/order, line: "task {{ inventory_hostname }}", create: true }, delegate_to: db1, throttle: 1, run_once: true }
  handlers:
    - { name: H, lineinfile: { path: /case/order, line: "handler {{ inventory_hostname }}" }, delegate_to: db1, run_once: true }
serial as a list and a percentage:
  plays:
    - { hosts: all, serial: [1, 5], tasks: [debug: { msg: "{{ ansible_play_batch }}" }] }
    - { hosts: all, serial: 50%, tasks: [debug: { msg: "{{ ansible_play_batch }}" }] }
a batch that fails whole ends the run:
  plays:
    - { hosts: all, serial: 1, tasks: [{ fail: {}, when: weight == 20 }] }
    - { hosts: all, tasks: [debug: { msg: not reached }] }
max_fail_percentage is passed:
  hosts: all
  max_fail_percentage: 30
  tasks:
    - { fail: {}, when: weight == 20 }
    - debug: { msg: not reached }
max_fail_percentage is only reached:
  hosts: web
  max_fail_percentage: 50
  tasks:
    - { fail: {}, when: weight == 20 }
    - debug: { msg: goes on }
any_errors_fatal on a play:
  plays:
    - hosts: all
      any_errors_fatal: true
      tasks:
        - { fail: {}, when: weight == 20 }
        - debug: { msg: not reached }
    - { hosts: all, tasks: [debug: { msg: not reached }] }
any_errors_fatal on a task:
  hosts: all
  tasks:
    - { fail: {}, when: weight == 5 }
    - { fail: {}, when: weight == 20, any_errors_fatal: true }
    - debug: { msg: not reached }
a failed host stays out of later plays:
  plays:
    - { hosts: web, tasks: [{ fail: {}, when: weight == 10 }] }
    - { hosts: all, tasks: [debug: { msg: "{{ ansible_play_hosts }}" }] }
end_play:
  plays:
    - hosts: web
      tasks:
        - meta: noop
        - { meta: end_play, when: weight > 99 }
        - debug: { msg: before }
        - meta: end_play
        - debug: { msg: not reached }
    - { hosts: web, tasks: [debug: { msg: next play }] }
end_host:
  plays:
    - hosts: web
      tasks:
        - { meta: end_host, when: weight == 10 }
        - debug: { msg: goes on }
    - { hosts: web, tasks: [debug: { msg: next play }] }
run_once shares its result:
  hosts: web
  tasks:
    - { command: hostname, run_once: true, register: r }
    - { set_fact: { leader: "{{ inventory_hostname }}" }, run_once: true }
    - debug: { msg: "{{ r.stdout }} {{ leader }}" }
a failure under run_once fails all:
  hosts: web
  tasks:
    - { fail: {}, run_once: true }
    - debug: { msg: not reached }
delegate_to another host:
  hosts: web
  tasks:
    - { shell: "echo {{ inventory_hostname }} {{ weight }} on $(hostname)", delegate_to: db1, register: r }
    - { copy: { dest: "/case/{{ inventory_hostname }}", content: x }, delegate_to: "{{ groups.db[0] }}" }
delegate_to in a loop:
  tasks:
    - { command: hostname, delegate_to: "{{ item }}", loop: "{{ groups.all | sort }}", register: r }
delegated edits of one file all land:
  hosts: all
  given: touch f
  tasks:
    - { lineinfile: { path: /case/f, line: "{{ inventory_hostname }}" }, delegate_to: db1, throttle: 1 }
delegate_to localhost:
  tasks:
    - { command: hostname, delegate_to: localhost, register: r }
    - { local_action: command hostname, register: short }
    - local_action: { module: copy, dest: /case/here, content: "{{ inventory_hostname }}" }
a delegated set_fact stays with its host:
  tasks:
    - { set_fact: { mark: here }, delegate_to: db1 }
    - debug: { msg: "{{ mark }} {{ hostvars.db1.mark is defined }}" }
a play on localhost:
  hosts: localhost
  tasks:
    - { shell: 'test "$(hostname) $PWD" = "operator /play"', changed_when: false }
    - debug: { msg: "{{ inventory_hostname }} {{ groups.web }}" }
a local connection:
  connection: local
  tasks:
    - { command: hostname, register: r }
ansible_host names the address:
  vars: { ansible_host: db1 }
  tasks:
    - { command: hostname, register: r, changed_when: false }
import_playbook:
  files: { more/other.yaml: "- hosts: web1\n  gather_facts: false\n  tasks:\n    - debug: { msg: '{{ word }} {{ playbook_dir }}' }\n" }
  plays:
    - tasks: [debug: { msg: "{{ playbook_dir }}" }]
    - { import_playbook: more/other.yaml, vars: { word: imported } }
