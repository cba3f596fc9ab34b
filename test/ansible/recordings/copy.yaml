# From ansible-core 2.20, by `npm run record:ansible`.
writes content:
  digest: f69fc9ed24e6
  succeeded: true
  tasks:
    web1:
      - copy changed
      - copy ok
  registered:
    web1:
      r:
        dest: /case/f
        checksum: d9822126cf6ba45822e1af99c4301244d36b1d58
        changed: true
        uid: 0
        gid: 0
        owner: root
        group: root
        mode: "0644"
        state: file
        size: 7
        failed: false
      again:
        changed: false
        uid: 0
        gid: 0
        owner: root
        group: root
        mode: "0644"
        state: file
        size: 7
        checksum: d9822126cf6ba45822e1af99c4301244d36b1d58
        dest: /case/f
        failed: false
  files:
    web1:
      f: "-rw-r--r-- root:root | one\ntwo"
keeps the mode and owner of what it replaces:
  digest: c179f59d5929
  succeeded: true
  tasks:
    web1:
      - copy changed
  registered:
    web1:
      r:
        dest: /case/f
        checksum: 389cc6b7ae5a659383eab5dfc253764eccf84732
        changed: true
        uid: 1500
        gid: 1600
        owner: alice
        group: ops
        mode: "0640"
        state: file
        size: 4
        failed: false
  files:
    web1:
      f: "-rw-r----- alice:ops | new\n"
corrects only the attributes:
  digest: 959d34188247
  succeeded: true
  tasks:
    web1:
      - copy changed
  registered: {}
  files:
    web1:
      f: -r-------- alice:root | same
writes data as JSON:
  digest: 00e8f988f905
  succeeded: true
  tasks:
    web1:
      - copy changed
      - copy changed
      - copy changed
  registered: {}
  files:
    web1:
      empty: -rw-r--r-- root:root
      f: '-rw-r--r-- root:root | {"b": [1, true], "a": "caf\u00e9"}'
      number: -rw-r--r-- root:root | 10
copies a file into a folder:
  digest: da6c8472e01b
  succeeded: true
  tasks:
    web1:
      - copy changed
      - copy changed
  registered:
    web1:
      r:
        dest: /case/a.conf
        checksum: 67777b6d207643a10370bd85f3051a634e64fbf3
        changed: true
        uid: 0
        gid: 0
        owner: root
        group: root
        mode: "0644"
        state: file
        size: 21
        failed: false
  files:
    web1:
      a.conf: "-rw-r--r-- root:root | {{ not a template }}\n"
      new: drwx------ root:root
      new/deeper: drwx------ root:root
      new/deeper/a.conf: "-rw------- root:root | {{ not a template }}\n"
needs the folder above dest:
  digest: a81086bfae62
  succeeded: true
  tasks:
    web1:
      - copy ignored
      - copy ignored
      - copy ignored
  registered: {}
  files: {}
leaves a file without force:
  digest: 96f6bde4d45c
  succeeded: true
  tasks:
    web1:
      - copy ok
      - copy changed
  registered: {}
  files:
    web1:
      f: "-rw-r--r-- root:root | old\n"
      g: -rw-r--r-- root:root | new
validates:
  digest: 874db10d875f
  succeeded: true
  tasks:
    web1:
      - copy ignored
      - copy changed
  registered: {}
  files:
    web1:
      f: -rw-r--r-- root:root | also good
keeps a backup:
  digest: 6da2d1039393
  succeeded: true
  tasks:
    web1:
      - copy changed
      - debug ok | true
      - command changed
  registered:
    web1:
      r:
        dest: /case/f
        checksum: c2a6b03f190dfb2b4aa91f8af8d477a9bc3401dc
        changed: true
        uid: 0
        gid: 0
        owner: root
        group: root
        mode: "0640"
        state: file
        size: 3
        failed: false
  files:
    web1:
      f: -rw-r----- root:root | new
      saved: "-rw-r----- root:root | old\n"
copies a tree:
  digest: 01222ff310cd
  succeeded: true
  tasks:
    web1:
      - copy changed
      - copy changed
      - copy ok
  registered: {}
  files:
    web1:
      inside: drwxr-xr-x root:root
      inside/a: "-rw------- root:root | a\n"
      inside/sub: drwxr-xr-x root:root
      inside/sub/b: "-rw------- root:root | b\n"
      whole: drwxr-xr-x root:root
      whole/conf: drwxr-xr-x root:root
      whole/conf/a: "-rw-r--r-- root:root | a\n"
      whole/conf/sub: drwxr-xr-x root:root
      whole/conf/sub/b: "-rw-r--r-- root:root | b\n"
copies on the host:
  digest: f7041b346a66
  succeeded: true
  tasks:
    web1:
      - copy changed
      - copy changed
  registered: {}
  files:
    web1:
      d: drwxr-xr-x root:root
      d/f: "-rw-r--r-- root:root | (Latin-1) café\n"
      f: "-rwxr-x--- root:root | (Latin-1) café\n"
      g: "-rwxr-x--- root:root | (Latin-1) café\n"
follows or replaces a link as told:
  digest: ee059a1147c6
  succeeded: true
  tasks:
    web1:
      - copy changed
      - copy changed
  registered: {}
  files:
    web1:
      f: -rw-r--r-- root:root | new
      replaced: -rw-r--r-- root:root | other
      through: lrwxrwxrwx root:root f
template renders variables:
  digest: a15955b3451e
  succeeded: true
  tasks:
    web1:
      - template changed
      - template ok
  registered:
    web1:
      r:
        dest: /case/pool
        checksum: f7790a020a171a13511a0938f0a231144241d880
        changed: true
        uid: 0
        gid: 1600
        owner: root
        group: ops
        mode: "0640"
        state: file
        size: 73
        failed: false
  files:
    web1:
      pool: "-rw-r----- root:ops | # Ansible managed\nserver web1 weight 10\nserver web2 weight 20 backup\nend\n"
template controls white space:
  digest: dc68724a0910
  succeeded: true
  tasks:
    web1:
      - template changed
      - template changed
      - template changed
  registered: {}
  files:
    web1:
      default: "-rw-r--r-- root:root | a\n    b\n  c d\n\n"
      stripped: "-rw-r--r-- root:root | a\n  b\nc d\n\n"
      untrimmed: "-rw-r--r-- root:root | a\n  \n  b\n  \nc d\n\n"
template prints values as Python does:
  digest: 54c180887675
  succeeded: true
  tasks:
    web1:
      - template changed
  registered: {}
  files:
    web1:
      t.j2: "-rw-r--r-- root:root | [1, 'a', True] {'k': 1.0} True a\tb {{ x }}"
template fails on an undefined name:
  digest: f14bd2d98e27
  succeeded: false
  tasks:
    web1:
      - template failed
  registered: {}
  files:
    web1:
      f: "-rw-r--r-- root:root | old\n"
fetch keeps the host and path:
  digest: 5bec9fe02e39
  succeeded: true
  tasks:
    web1:
      - fetch changed
      - fetch ok
    web2:
      - fetch changed
      - fetch ok
  registered:
    db1:
      r: null
    web1:
      r:
        changed: true
        dest: /case/got/web1/case/f
        checksum: 44fe0d8cf67e5a46f1dca1c7128615a6aaac1030
        failed: false
    web2:
      r:
        changed: true
        dest: /case/got/web2/case/f
        checksum: 26addc4a57246c7748d3eaba70bacf5871df98d8
        failed: false
  files:
    web1:
      f: "-rw-r--r-- root:root | web1\n"
    web2:
      f: "-rw-r--r-- root:root | web2\n"
    db1:
      f: "-rw-r--r-- root:root | db1\n"
    operator:
      got: drwxr-xr-x root:root
      got/web1: drwxr-xr-x root:root
      got/web1/case: drwxr-xr-x root:root
      got/web1/case/f: "-rw-r--r-- root:root | web1\n"
      got/web2: drwxr-xr-x root:root
      got/web2/case: drwxr-xr-x root:root
      got/web2/case/f: "-rw-r--r-- root:root | web2\n"
fetch flat:
  digest: 443db8a81edc
  succeeded: true
  tasks:
    web1:
      - fetch changed
      - fetch changed
  registered: {}
  files:
    web1:
      f: "-rw-r--r-- root:root | x\n"
    operator:
      in: drwxr-xr-x root:root
      in/f: "-rw-r--r-- root:root | x\n"
      named: "-rw-r--r-- root:root | x\n"
fetch of a missing file:
  digest: d062624de496
  succeeded: true
  tasks:
    web1:
      - fetch ignored
      - fetch ok
  registered: {}
  files: {}
tempfile makes private paths:
  digest: 327553e3d641
  succeeded: true
  tasks:
    web1:
      - tempfile changed
      - tempfile changed
      - debug ok | True True
      - file changed
      - file changed
  registered:
    web1:
      f:
        changed: true
        mode: "0600"
        state: file
        failed: false
      d:
        changed: true
        mode: "0700"
        state: directory
        failed: false
  files: {}
