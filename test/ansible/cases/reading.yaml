stat of a file:
  given: echo hello > f; chown alice:ops f; chmod 2750 f
  tasks:
    - { stat: { path: /case/f }, register: r }
stat of a folder and of nothing:
  given: mkdir d; touch f
  ignore: [size]
  tasks:
    - { stat: { path: /case/d }, register: r }
    - { stat: { path: /case/missing/f }, register: missing }
stat of a link:
  given: echo x > f; ln -s f l; ln -s nowhere broken
  tasks:
    - { stat: { path: /case/l }, register: r }
    - { stat: { path: /case/l, follow: true }, register: followed }
    - { stat: { path: /case/broken, follow: true }, register: broken }
stat of a pipe, and other checksums:
  given: mkfifo p; echo x > f
  tasks:
    - { stat: { path: /case/p }, register: r }
    - { stat: { path: /case/f, checksum_algorithm: sha256 }, register: summed }
    - stat: { path: /case/f, get_checksum: false }
      register: bare
      failed_when: bare.stat.checksum is defined
stat in a check run:
  given: echo x > f; chmod 750 f; ln -s f l; mkdir d; mkfifo p
  flags: [--check]
  ignore: [r]
  tasks:
    - { stat: { path: "/case/{{ item }}" }, loop: [f, l, d, p], register: r }
    - debug:
        msg: "{{ fields | select('in', item) | map('extract', item) | join(' ') }}"
      vars:
        fields: [mode, isreg, isdir, islnk, isfifo, pw_name, readable, executable, checksum, lnk_source]
      loop: "{{ r.results | map(attribute='stat') | list }}"
slurp reads bytes:
  given: printf 'a\0\377\n' > f; echo text > g; ln -s g l
  tasks:
    - { slurp: { src: /case/f }, register: r }
    - { slurp: { path: /case/l }, register: linked }
    - debug: { msg: "{{ linked.content | b64decode | trim }}" }
slurp of what is no file:
  tasks:
    - { slurp: { src: /case/missing }, ignore_errors: true }
    - { slurp: { src: /case }, ignore_errors: true }
find describes a file:
  given: echo x > a.log
  tasks:
    - { find: { paths: /case }, register: r }
find by pattern:
  given: &tree |
    mkdir -p sub/deep .cache; touch a.log b.txt "c d.log" .hidden.log sub/e.log sub/deep/f.log .cache/g.log
    ln -s a.log link.log; seq 20 > big; printf 'x\nERROR here\n' > b.txt; touch -d '3 days ago' a.log
  ignore: &unordered [files]
  tasks:
    - find: { paths: /case, patterns: "{{ item }}" }
      loop: ["*.log", "a.*,b.???", ["[!a]*"]]
      register: r
    - debug: { msg: "{{ item.files | map(attribute='path') | sort }}" }
      loop: "{{ r.results }}"
find recurses:
  given: *tree
  ignore: *unordered
  tasks:
    - { find: { paths: /case/, patterns: "*.log", recurse: true }, register: r }
    - { find: { paths: /case, patterns: "*.log", recurse: true, depth: 2, hidden: true }, register: s }
    - debug: { msg: "{{ r.files | map(attribute='path') | sort }} {{ s.files | map(attribute='path') | sort }}" }
find by type:
  given: *tree
  ignore: *unordered
  tasks:
    - { find: { paths: /case, file_type: "{{ item }}" }, loop: [directory, link, any], register: r }
    - debug: { msg: "{{ item.files | map(attribute='path') | sort }}" }
      loop: "{{ r.results }}"
find by age, size and content:
  given: *tree
  ignore: *unordered
  tasks:
    - { find: { paths: /case, age: 2d }, register: old }
    - { find: { paths: /case, age: -1h, size: 40 }, register: large }
    - { find: { paths: /case, size: 1k }, register: larger }
    - { find: { paths: /case, contains: ERR }, register: holding }
    - debug: { msg: "{{ (old.files + large.files + holding.files) | map(attribute='path') | list }}" }
find by expression, in several folders:
  given: *tree
  ignore: [files, msg]
  tasks:
    - find: { paths: [/case, /case/sub, /case/missing], patterns: '\w\.', excludes: b, use_regex: true }
      register: r
    - debug: { msg: "{{ r.files | map(attribute='path') | sort }}" }
wait_for an open and a closed port:
  tasks:
    - { wait_for: { port: 22 }, register: r }
    - wait_for: { port: 9, state: stopped }
    - wait_for: { port: 9, state: drained }
wait_for a greeting:
  tasks:
    - { wait_for: { host: web2, port: 22, search_regex: OpenSSH }, register: r }
wait_for runs out of time:
  tasks:
    - { wait_for: { port: 9, timeout: 1 }, register: r, ignore_errors: true }
    - debug: { msg: "{{ r.msg }}" }
wait_for text in a file:
  given: echo starting > log
  ignore: [state, mode, owner, group, uid, gid, size]
  tasks:
    - shell: (sleep 0.5; echo ready on 81 >> /case/log) >/dev/null 2>&1 &
      undo: echo starting > /case/log
    - { wait_for: { path: /case/log, search_regex: '^ready on (?P<port_number>\d+)$' }, register: r }
    - wait_for: { path: /case/lock, state: absent }
uri gets a page:
  tasks:
    - { uri: { url: "http://127.0.0.1:8080/health", return_content: true }, register: r }
    - { uri: { url: "http://127.0.0.1:8080/health", method: HEAD }, register: head }
uri sends and reads JSON:
  tasks:
    - uri:
        url: http://127.0.0.1:8080/echo
        method: POST
        body_format: json
        body: { text: "a \"b\"\n", n: 1 }
        headers: { X-Token: abc }
      register: r
uri sends a form or plain text:
  tasks:
    - uri: { url: "http://127.0.0.1:8080/echo", method: PUT, body_format: form-urlencoded, body: { a: "b c&d", n: [1, 2] } }
      register: form
    - { uri: { url: "http://127.0.0.1:8080/echo", method: POST, body: "@/etc/hostname\n" }, register: plain }
uri judges the status:
  ignore: [body]
  tasks:
    - { uri: { url: "http://127.0.0.1:8080/nothing" }, register: r, ignore_errors: true }
    - { uri: { url: "http://127.0.0.1:8080/nothing", status_code: [200, 404] }, register: accepted }
    - debug: { msg: "{{ r.msg }}" }
uri gets no answer:
  tasks:
    - { uri: { url: "http://127.0.0.1:9/" }, register: r, ignore_errors: true }
uri follows a redirect:
  ignore: [body]
  tasks:
    - { uri: { url: "http://127.0.0.1:8080/moved" }, register: r }
    - { uri: { url: "http://127.0.0.1:8080/moved", follow_redirects: none, status_code: 302 }, register: stayed }
uri logs in:
  tasks:
    - uri: { url: "http://127.0.0.1:8080/private", user: alice, password: open "sesame", force_basic_auth: "{{ item }}" }
      loop: [true, false]
    - { uri: { url: "http://127.0.0.1:8080/private" }, ignore_errors: true }
