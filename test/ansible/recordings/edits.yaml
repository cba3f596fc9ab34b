# From ansible-core 2.20, by `npm run record:ansible`.
lineinfile replaces the last match:
  digest: 0366b60f190c
  succeeded: true
  tasks:
    web1:
      - lineinfile changed
      - lineinfile ok
  registered:
    web1:
      r:
        changed: true
        msg: line replaced
        backup: ""
        failed: false
      again:
        changed: false
        msg: ""
        backup: ""
        failed: false
  files:
    web1:
      f: "-rw-r--r-- root:root | # pool\npool 1\n[main]\npool 9\nsize 3\n[end]\n"
lineinfile replaces the first match:
  digest: e956d7072c6e
  succeeded: true
  tasks:
    web1:
      - lineinfile changed
  registered: {}
  files:
    web1:
      f: "-rw-r--r-- root:root | # pool\npool 9\n[main]\npool 2\nsize 3\n[end]\n"
lineinfile appends:
  digest: e510d95d752c
  succeeded: true
  tasks:
    web1:
      - lineinfile changed
      - lineinfile ok
      - lineinfile ok
  registered:
    web1:
      r:
        changed: true
        msg: line added
        backup: ""
        failed: false
  files:
    web1:
      f: "-rw-r--r-- root:root | # pool\npool 1\n[main]\npool 2\nsize 3\n[end]\nnew\n"
lineinfile inserts after a line:
  digest: e9e985d301cb
  succeeded: true
  tasks:
    web1:
      - lineinfile changed
      - lineinfile changed
      - lineinfile changed
  registered: {}
  files:
    web1:
      f: "-rw-r--r-- root:root | # pool\npool 1\nfirst\n[main]\npool 2\nlast\nsize 3\n[end]\nend\n"
lineinfile inserts before a line:
  digest: "01973e931045"
  succeeded: true
  tasks:
    web1:
      - lineinfile changed
      - lineinfile changed
      - lineinfile changed
  registered: {}
  files:
    web1:
      f: "-rw-r--r-- root:root | top\n# pool\npool 1\n[main]\npool 2\nsize 3\nlast\n[end]\nend\n"
lineinfile prefers a match to a position:
  digest: 32a54ee2a580
  succeeded: true
  tasks:
    web1:
      - lineinfile changed
      - lineinfile ok
  registered: {}
  files:
    web1:
      f: "-rw-r--r-- root:root | # pool\npool 1\n[main]\npool 2\nsize 4\n[end]\n"
lineinfile with back references:
  digest: 667c89fdbdd6
  succeeded: true
  tasks:
    web1:
      - lineinfile changed
      - lineinfile ok
      - lineinfile changed
  registered: {}
  files:
    web1:
      f: "-rw-r--r-- root:root | # pool\npool 1\n[main]\npool 2\nsize 30\n[end]\nplain \\1 $& text\n"
lineinfile searches for plain text:
  digest: e773e9f4a9b9
  succeeded: true
  tasks:
    web1:
      - lineinfile changed
      - lineinfile changed
  registered: {}
  files:
    web1:
      f: "-rw-r--r-- root:root | # pool\n[first]\nsize 3\n[end]\n"
lineinfile removes lines:
  digest: 00225694e41c
  succeeded: true
  tasks:
    web1:
      - lineinfile changed
      - lineinfile ok
      - lineinfile changed
  registered:
    web1:
      r:
        changed: true
        found: 2
        msg: 2 line(s) removed
        backup: ""
        failed: false
      none_found:
        changed: false
        found: 0
        msg: ""
        backup: ""
        failed: false
  files:
    web1:
      f: "-rw-r--r-- root:root | # pool\n[main]\n[end]\n"
lineinfile and a missing file:
  digest: 01234b003a14
  succeeded: true
  tasks:
    web1:
      - lineinfile ignored
      - lineinfile ok
      - lineinfile changed
  registered:
    web1:
      r:
        changed: false
        msg: file not present
        failed: false
  files:
    web1:
      d: drwxr-xr-x root:root
      d/e: drwxr-xr-x root:root
      d/e/f: "-rw------- root:root | x\n"
lineinfile appends where the last line has no end:
  digest: 9518f53dbeca
  succeeded: true
  tasks:
    web1:
      - lineinfile changed
      - lineinfile changed
  registered: {}
  files:
    web1:
      empty: "-rw-r--r-- root:root | c\n"
      f: "-rw-r--r-- root:root | a\nb\nc\n"
lineinfile reads UTF-8:
  digest: dfe191f30e84
  succeeded: true
  tasks:
    web1:
      - lineinfile changed
  registered: {}
  files:
    web1:
      f: "-rw-r--r-- root:root | café 2\n"
lineinfile edits through a link:
  digest: 4956879f333e
  succeeded: true
  tasks:
    web1:
      - lineinfile changed
  registered: {}
  files:
    web1:
      f: lrwxrwxrwx root:root real
      real: "-rw-r----- alice:ops | pool 2\n"
lineinfile validates:
  digest: 5039c36f3f42
  succeeded: true
  tasks:
    web1:
      - lineinfile ignored
      - lineinfile changed
  registered: {}
  files:
    web1:
      f: "-rw------- root:root | # pool\npool 1\n[main]\npool 2\nsize 3\n[end]\n"
lineinfile in short form:
  digest: 80c5ef2e08da
  succeeded: true
  tasks:
    web1:
      - lineinfile changed
  registered: {}
  files:
    web1:
      f: "-rw-r--r-- root:root | # pool\npool 1\n[main]\npool 2\nsize 10\n[end]\n"
blockinfile adds and updates a block:
  digest: da0ebbc78719
  succeeded: true
  tasks:
    web1:
      - blockinfile changed
      - blockinfile ok
      - blockinfile changed
  registered:
    web1:
      r:
        changed: true
        msg: Block inserted
        failed: false
      again:
        changed: false
        msg: ""
        failed: false
  files:
    web1:
      f: "-rw-r--r-- root:root | # pool\npool 1\n[main]\npool 2\nsize 3\n[end]\n# BEGIN ANSIBLE MANAGED BLOCK\nc\n# END ANSIBLE MANAGED BLOCK\n"
blockinfile with its own markers:
  digest: 63f990140f2e
  succeeded: true
  tasks:
    web1:
      - blockinfile changed
      - blockinfile changed
  registered: {}
  files:
    web1:
      f: "-rw-r--r-- root:root | # pool\npool 1\n[main]\n; BEGIN a\na\n; END a\n<b>\nb\n</b>\npool 2\nsize 3\n[end]\n"
blockinfile removes a block:
  digest: 1b1fdac184b5
  succeeded: true
  tasks:
    web1:
      - blockinfile changed
      - blockinfile changed
      - blockinfile ok
  registered:
    web1:
      r:
        changed: true
        msg: Block removed
        failed: false
  files:
    web1:
      f: "-rw-r--r-- root:root | x\ny\n"
      g: "-rw-r--r-- root:root | x\ny\n"
blockinfile and a missing file:
  digest: 865250c076ab
  succeeded: true
  tasks:
    web1:
      - blockinfile ignored
      - blockinfile ok
      - blockinfile changed
  registered:
    web1:
      none_there:
        changed: false
        msg: File /case/f not present
        failed: false
      r:
        changed: true
        msg: File created
        failed: false
  files:
    web1:
      d: drwxr-xr-x root:root
      d/f: "-rw-r--r-- root:root | # BEGIN ANSIBLE MANAGED BLOCK\na\n# END ANSIBLE MANAGED BLOCK\n"
blockinfile keeps empty lines around:
  digest: 9057668fd0e5
  succeeded: true
  tasks:
    web1:
      - blockinfile changed
      - blockinfile ok
      - blockinfile changed
  registered: {}
  files:
    web1:
      f: "-rw-r--r-- root:root | a\n\n# BEGIN ANSIBLE MANAGED BLOCK\nx\n# END ANSIBLE MANAGED BLOCK\n\nb\nBEGIN\ny\nEND\n"
replace changes every match:
  digest: db29bb0f810f
  succeeded: true
  tasks:
    web1:
      - replace changed
      - replace ok
  registered:
    web1:
      r:
        msg: 2 replacements made
        changed: true
        failed: false
      again:
        msg: ""
        changed: false
        failed: false
  files:
    web1:
      f: "-rw-r--r-- root:root | # pool\npool 10\n[main]\npool 20\nsize 3\n[end]\n"
replace removes and adds lines:
  digest: e5ee7d159374
  succeeded: true
  tasks:
    web1:
      - replace changed
      - replace changed
  registered: {}
  files:
    web1:
      f: "-rw-r--r-- root:root | pool 1\n[main]\npool 2\nsize 3\n\tmore $1\n[end]\n"
replace after a mark:
  digest: a8d91dab61ca
  succeeded: true
  tasks:
    web1:
      - replace changed
      - replace ok
  registered: {}
  files:
    web1:
      f: "-rw-r--r-- root:root | # pool\npool 1\n[main]\nlake 2\nsize 3\n[end]\n"
replace before a mark:
  digest: 4b4a55963a7f
  succeeded: true
  tasks:
    web1:
      - replace changed
  registered: {}
  files:
    web1:
      f: "-rw-r--r-- root:root | # pool\npool N\n[main]\npool N\nsize N\n[end]\n"
replace between marks:
  digest: edb8261e6c3e
  succeeded: true
  tasks:
    web1:
      - replace changed
  registered: {}
  files:
    web1:
      f: "-rw-r--r-- root:root | # pool\npool N\n[main]\npool 2\nsize 3\n[end]\n"
replace keeps a missing line end:
  digest: 3f58f6f7c644
  succeeded: true
  tasks:
    web1:
      - replace changed
      - replace ignored
  registered: {}
  files:
    web1:
      f: -rw-r--r-- root:root | café 2500
