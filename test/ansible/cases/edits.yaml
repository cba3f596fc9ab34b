lineinfile replaces the last match:
  given: &conf printf '# pool\npool 1\n[main]\npool 2\nsize 3\n[end]\n' > f
  tasks:
    - { lineinfile: { path: /case/f, regexp: ^pool, line: pool 9 }, register: r }
    - { lineinfile: { path: /case/f, regexp: ^pool, line: pool 9 }, register: again }
lineinfile replaces the first match:
  given: *conf
  tasks:
    - lineinfile: { path: /case/f, regexp: ^pool, line: pool 9, firstmatch: true }
lineinfile appends:
  given: *conf
  tasks:
    - { lineinfile: { path: /case/f, line: new }, register: r }
    - lineinfile: { path: /case/f, line: size 3 }
    - lineinfile: { path: /case/f, regexp: ^nothing, line: pool 1 }
lineinfile inserts after a line:
  given: *conf
  tasks:
    - lineinfile: { path: /case/f, insertafter: ^pool, line: last }
    - lineinfile: { path: /case/f, insertafter: ^pool, line: first, firstmatch: true }
    - lineinfile: { path: /case/f, insertafter: ^nothing, line: end }
lineinfile inserts before a line:
  given: *conf
  tasks:
    - lineinfile: { path: /case/f, insertbefore: '^\[', line: last }
    - lineinfile: { path: /case/f, insertbefore: BOF, line: top }
    - lineinfile: { path: /case/f, insertbefore: ^nothing, line: end }
lineinfile prefers a match to a position:
  given: *conf
  tasks:
    - lineinfile: { path: /case/f, regexp: ^size, insertafter: "^# pool", line: size 4 }
    - lineinfile: { path: /case/f, insertbefore: "^# pool", line: size 4 }
lineinfile with back references:
  given: *conf
  tasks:
    - lineinfile: { path: /case/f, regexp: '^(size) (?P<n>\d)$', line: '\1 \g<n>0', backrefs: true }
    - lineinfile: { path: /case/f, regexp: ^nothing(.), line: '\1', backrefs: true }
    - lineinfile: { path: /case/f, line: 'plain \1 $& text' }
lineinfile searches for plain text:
  given: *conf
  tasks:
    - lineinfile: { path: /case/f, search_string: "[main]", line: "[first]" }
    - lineinfile: { path: /case/f, search_string: "ool ", state: absent }
lineinfile removes lines:
  given: *conf
  tasks:
    - { lineinfile: { path: /case/f, regexp: ^pool, state: absent }, register: r }
    - { lineinfile: { path: /case/f, line: size, state: absent }, register: none_found }
    - lineinfile: { path: /case/f, line: size 3, state: absent }
lineinfile and a missing file:
  tasks:
    - { lineinfile: { path: /case/f, line: x }, ignore_errors: true }
    - { lineinfile: { path: /case/f, line: x, state: absent }, register: r }
    - lineinfile: { path: /case/d/e/f, line: x, create: true, mode: "0600" }
lineinfile appends where the last line has no end:
  given: printf 'a\nb' > f; touch empty
  tasks:
    - lineinfile: { path: /case/f, line: c }
    - lineinfile: { path: /case/empty, line: c, insertafter: x }
lineinfile reads UTF-8:
  given: printf 'caf\303\251 1\n' > f
  tasks:
    - lineinfile: { path: /case/f, regexp: '^caf\w \d', line: "caf\u00e9 2" }
lineinfile edits through a link:
  given: echo 'pool 1' > real; chown alice:ops real; chmod 640 real; ln -s real f
  tasks:
    - lineinfile: { dest: /case/f, regexp: ^pool, line: pool 2 }
lineinfile validates:
  given: *conf
  tasks:
    - { lineinfile: { path: /case/f, line: bad, validate: "sh -c '! grep -q bad %s'" }, ignore_errors: true }
    - lineinfile: { path: /case/f, line: size 3, mode: "0600" }
lineinfile in short form:
  given: *conf
  tasks:
    - lineinfile: path=/case/f regexp='^size \d+$' line="size {{ weight }}"
blockinfile adds and updates a block:
  given: *conf
  tasks:
    - { blockinfile: { path: /case/f, block: "a\n\n  b\n" }, register: r }
    - { blockinfile: { path: /case/f, block: "a\n\n  b" }, register: again }
    - blockinfile: { path: /case/f, block: c, insertbefore: BOF }
blockinfile with its own markers:
  given: *conf
  tasks:
    - blockinfile: { path: /case/f, block: a, marker: "; {mark} a", insertafter: '^\[main' }
    - blockinfile: { path: /case/f, block: b, marker: "<{mark}>", marker_begin: b, marker_end: /b, insertbefore: ^pool }
blockinfile removes a block:
  given: printf 'x\n# BEGIN ANSIBLE MANAGED BLOCK\na\n# END ANSIBLE MANAGED BLOCK\ny\n' | tee f > g
  tasks:
    - { blockinfile: { path: /case/f, state: absent }, register: r }
    - blockinfile: { path: /case/g, block: "" }
    - blockinfile: { path: /case/g, state: absent }
blockinfile and a missing file:
  tasks:
    - { blockinfile: { path: /case/f, block: a }, ignore_errors: true }
    - { blockinfile: { path: /case/f, state: absent, create: true }, register: none_there }
    - { blockinfile: { path: /case/d/f, block: a, create: true }, register: r }
blockinfile keeps empty lines around:
  given: printf 'a\nb' > f
  tasks:
    - blockinfile: { path: /case/f, block: x, insertafter: a, prepend_newline: true, append_newline: true }
    - blockinfile: { path: /case/f, block: x, insertafter: a, prepend_newline: true, append_newline: true }
    - blockinfile: { path: /case/f, block: y, marker: "{mark}", append_newline: true }
replace changes every match:
  given: *conf
  ignore: [rc]
  tasks:
    - { replace: { path: /case/f, regexp: '^pool (\d)$', replace: 'pool \g<1>0' }, register: r }
    - { replace: { path: /case/f, regexp: '^pool (\d)$', replace: 'pool \g<1>0' }, register: again }
replace removes and adds lines:
  given: *conf
  tasks:
    - replace: { path: /case/f, regexp: '^#.*\n' }
    - replace: { path: /case/f, regexp: '(?i)^(SIZE.*)$', replace: '\1\n\tmore $1' }
replace after a mark:
  given: *conf
  tasks:
    - replace: { path: /case/f, after: '\[main\]', regexp: pool, replace: lake }
    - replace: { path: /case/f, after: nothing, regexp: pool, replace: lake }
replace before a mark:
  given: *conf
  tasks:
    - replace: { path: /case/f, before: '\[', regexp: '\d', replace: N }
replace between marks:
  given: *conf
  tasks:
    - replace: { path: /case/f, after: "# pool", before: '\[', regexp: '\d', replace: N }
replace keeps a missing line end:
  given: printf 'caf\303\251 250' > f
  tasks:
    - replace: { path: /case/f, regexp: '(\w) 250$', replace: '\1 2500' }
    - { replace: { path: /case/missing, regexp: a }, ignore_errors: true }
