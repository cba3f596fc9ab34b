edits by a pattern that spans lines, and a line with its own end:
  given: |
    printf 'backend a\n  balance first\nbackend b\n  balance first\nlisten stats\n' | tee after > before
    printf 'top\n' > lines; printf '[a]\nx\nwanted\n' > first; printf 'a 1\nb 1\nc 1\n' > greedy
  tasks:
    - blockinfile: { path: /case/after, insertafter: '(?m)backend a\n  balance', block: "  server new" }
    - blockinfile: { path: /case/before, insertbefore: '(?m)first\nlisten', block: "  server new" }
    - lineinfile: { path: /case/lines, line: "entry\n", encoding: utf-8, unsafe_writes: true }
    - lineinfile: { path: /case/first, line: wanted, insertafter: '\[a', firstmatch: true }
    - { replace: { path: /case/greedy, after: "^a.*1", before: c, regexp: '\n', replace: " " }, register: r }
    - { lineinfile: { path: /case/none, line: x }, register: missing, failed_when: missing.rc != 257, ignore_errors: true }
  ignore: [msg]
commands in a linked folder, and in check mode:
  given: mkdir -p releases/v2; ln -s releases/v2 current; touch releases/done
  tasks:
    - { shell: { cmd: cd .. && pwd, chdir: /case/current }, register: real, undo: "true" }
    - { command: { cmd: pwd, chdir: /case/current, creates: ../done }, register: guarded }
    - { command: { cmd: pwd, chdir: /case/none, removes: x }, register: nowhere, ignore_errors: true }
    - { command: touch /case/made creates=/case/made, check_mode: true, register: would }
    - { command: touch /case/made, check_mode: true, register: unknown }
    - { raw: echo ran creates=/case, register: raw, undo: "true" }
    - assert: { that: ["real.delta is match('0:00:\\d\\d.\\d{6}$')", "real.start | to_datetime('%Y-%m-%d %H:%M:%S.%f') <= real.end | to_datetime('%Y-%m-%d %H:%M:%S.%f')"] }
a condition that cannot be evaluated keeps the result:
  ignore: [failed_when_result]
  tasks:
    - { command: echo done, register: r, failed_when: no_such_variable, ignore_errors: true, undo: "true" }
    - { command: echo done, register: s, changed_when: no_such_variable, ignore_errors: true, undo: "true" }
a value inside quotes is plain text:
  vars: { names: [alpha, beta] }
  tasks:
    - { shell: "echo beta | grep -E '({{ names | join('|') }})'", register: r, changed_when: false }
recurse follows links, and hard links are made:
  given: mkdir tree far; echo x | tee key far/f kept old; ln -s /case/key tree/link; ln -s ../far tree/far; ln -s none tree/none
  look: cd /case; stat -c '%n %h' kept; find . -samefile kept | sort
  tasks:
    - file: { path: /case/tree, state: directory, recurse: true, mode: go-r, owner: alice, setype: etc_t }
    - { file: { path: /case/twin, src: /case/kept, state: hard, mode: "0600" }, register: made }
    - { file: { path: /case/twin, src: /case/kept, state: hard }, register: again }
    - { file: { path: /case/old, src: /case/kept, state: hard }, ignore_errors: true }
    - file: { path: /case/old, src: /case/kept, state: hard, force: true }
copy keeps links that loop, and copies a folder on the host:
  given: mkdir -p from/e into/from; echo x > from/e/f; echo y | tee from/g into/from/own; echo older > into/from/g; chmod 750 from/g from/e; ln -s f from/e/l
  files: { tree/a/f: "x\n" }
  tasks:
    - { shell: "ln -s .. tree/a/up; ln -s none tree/none; ln -s a/f tree/f", args: { chdir: /play }, delegate_to: localhost, changed_when: false }
    - copy: { src: tree/, dest: /case/followed/ }
    - copy: { src: tree/, dest: /case/kept/, local_follow: false }
    - copy: { src: /case/from, dest: /case/into, remote_src: true, owner: alice }
    - copy: { src: /case/from/, dest: /case/new, remote_src: true }
    - copy: { src: /case/from/, dest: /case/new, remote_src: true }
find names what it could not read:
  given: mkdir -m 700 shut; touch shut/f; printf 'a\nb\n' > f; echo c > g; chmod 600 g
  ignore: [msg]
  tasks:
    - { find: { paths: /case, recurse: true, mode: "0644" }, become: true, become_user: alice, register: r }
    - { find: { paths: /case/, contains: 'a\nb', read_whole_file: true, get_checksum: true }, register: whole }
service takes the options of systemd:
  look: systemctl is-active demo
  ignore: [status]
  tasks:
    - { service: { name: demo, state: started, daemon_reload: true, masked: false, scope: system, sleep: 1 }, register: r }
include_vars reads a folder, and template takes other delimiters:
  files:
    conf/b.yml: "{ one: b, two: b }"
    conf/a.yaml: "{ one: a, three: a }"
    conf/a/deep.json: '{ "two": "deep" }'
    conf/notes.txt: text
    t.j2: "[[ one ]] {{ kept }} [[ template_path ]]\n"
  tasks:
    - { include_vars: { dir: conf }, ignore_errors: true }
    - { include_vars: { dir: conf, ignore_unknown_extensions: true }, register: all }
    - { include_vars: { dir: conf, depth: 1, files_matching: ^a, name: top }, register: some }
    - template: { src: t.j2, dest: /case/t, variable_start_string: "[[", variable_end_string: "]]" }
uri gives cookies:
  tasks:
    - { uri: { url: "http://127.0.0.1:8080/login", follow_redirects: all }, register: r }
    - { uri: { url: "http://127.0.0.1:8080/none", creates: /case }, register: skipped }
  ignore: [stdout_lines]
facts beyond the common ones:
  given: |
    mkdir -p /etc/ansible/facts.d; cd /etc/ansible/facts.d; printf '[main]\nRole = web\n' > site.fact
    printf '#!/bin/sh\necho "{\\"n\\": 1}"\n' > run.fact; chmod +x run.fact
  gather_facts: true
  tasks:
    - assert: { that: "ansible_facts[item] is defined" }
      loop: [distribution_file_variety, pkg_mgr, selinux, virtualization_type, devices, lo, cmdline, dns, python, lsb, product_name]
    - debug: { msg: "{{ [ansible_local, ansible_pkg_mgr, ansible_lo.ipv4, ansible_selinux, ansible_default_ipv6] | to_json(sort_keys=true) }}" }
    - debug: { msg: "{{ [ansible_eth9 is defined, lo is defined, ansible_facts.local is defined, ansible_facts.ansible_local.run.n] }}" }
setup gathers subsets:
  tasks:
    - setup: { gather_subset: ["!all", "!min", virtual] }
    - debug: { msg: "{{ [ansible_virtualization_type is defined, ansible_hostname is defined] }}" }
    - setup: { gather_subset: min }
    - debug: { msg: "{{ [ansible_pkg_mgr is defined, ansible_mounts is defined, ansible_lo is defined] }}" }
    - setup: { filter: ansible_lo }
    - debug: { msg: "{{ [ansible_lo.mtu, ansible_interfaces is defined] }}" }
    - { setup: { gather_subset: netwrok }, ignore_errors: true }
