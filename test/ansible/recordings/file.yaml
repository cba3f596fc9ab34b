# From ansible-core 2.20, by `npm run record:ansible`.
makes folders with their parents:
  digest: 754cfd934b34
  succeeded: true
  tasks:
    web1:
      - file changed
      - file ok
  registered:
    web1:
      r:
        path: /case/a/b/c
        changed: true
        uid: 1500
        gid: 1600
        owner: alice
        group: ops
        mode: "0750"
        state: directory
        size: 40
        failed: false
  files:
    web1:
      a: drwxr-x--- alice:ops
      a/b: drwxr-x--- alice:ops
      a/b/c: drwxr-x--- alice:ops
sets an unquoted octal mode:
  digest: 6b94908ed76c
  succeeded: true
  tasks:
    web1:
      - file changed
      - file ok
  registered:
    web1:
      r:
        path: /case/f
        changed: true
        uid: 0
        gid: 0
        owner: root
        group: root
        mode: "0644"
        state: file
        size: 2
        failed: false
  files:
    web1:
      f: "-rw-r--r-- root:root | x\n"
sets symbolic modes:
  digest: 6621d2449324
  succeeded: true
  tasks:
    web1:
      - file changed
  registered: {}
  files:
    web1:
      a: -rwxr-x--- root:root
      b: -rwxr-x--x root:root
      c: -rw-rw---- root:root
      d: -rwS-w---- root:root
      e: drwxr-xr-t root:root
sets the owner by number:
  digest: 9b8a2a772749
  succeeded: true
  tasks:
    web1:
      - file changed
      - file ok
      - file ignored
  registered:
    web1:
      r:
        path: /case/f
        changed: false
        uid: 1500
        gid: 1600
        owner: alice
        group: ops
        mode: "0644"
        state: file
        size: 0
        failed: false
  files:
    web1:
      f: -rw-r--r-- alice:ops
fails on a missing file:
  digest: 8983404a9cb4
  succeeded: true
  tasks:
    web1:
      - file ignored
      - file ignored
  registered: {}
  files: {}
fails on the wrong type:
  digest: dd1f4edaeb47
  succeeded: true
  tasks:
    web1:
      - file ignored
      - file ignored
  registered: {}
  files:
    web1:
      d: drwxr-xr-x root:root
      f: -rw-r--r-- root:root
removes a file:
  digest: 168055be3b96
  succeeded: true
  tasks:
    web1:
      - file changed
      - file ok
  registered:
    web1:
      r:
        path: /case/f
        changed: true
        state: absent
        failed: false
      again:
        path: /case/f
        changed: false
        state: absent
        failed: false
  files: {}
removes a tree:
  digest: 08c09078b52b
  succeeded: true
  tasks:
    web1:
      - file changed
  registered: {}
  files: {}
removes a link and not its target:
  digest: 532576bf419e
  succeeded: true
  tasks:
    web1:
      - file changed
      - file changed
  registered: {}
  files:
    web1:
      d: drwxr-xr-x root:root
      d/f: -rw-r--r-- root:root
touches:
  digest: eef19b671e69
  succeeded: true
  tasks:
    web1:
      - file changed
      - file changed
      - file ok
  registered:
    web1:
      r:
        dest: /case/new
        changed: true
        uid: 0
        gid: 0
        owner: root
        group: root
        mode: "0600"
        state: file
        failed: false
  files:
    web1:
      new: -rw------- root:root
      old: "-rw-r--r-- root:root | x\n"
links:
  digest: 05f554ea2505
  succeeded: true
  tasks:
    web1:
      - file changed
      - file ok
      - file changed
  registered:
    web1:
      r:
        dest: /case/l
        src: f
        changed: true
        uid: 0
        gid: 0
        owner: root
        group: root
        mode: "0777"
        state: link
        failed: false
  files:
    web1:
      f: "-rw-r--r-- root:root | x\n"
      g: "-rw-r--r-- root:root | y\n"
      l: lrwxrwxrwx root:root /case/g
links by force:
  digest: b74618b5811b
  succeeded: true
  tasks:
    web1:
      - file ignored
      - file changed
      - file ignored
      - file changed
  registered: {}
  files:
    web1:
      f: "-rw-r--r-- root:root | x\n"
      g: lrwxrwxrwx root:root f
      l: lrwxrwxrwx root:root nowhere
sets attributes through a link or on it:
  digest: 33f1ebf3a97e
  succeeded: true
  tasks:
    web1:
      - file changed
      - file changed
      - file changed
  registered: {}
  files:
    web1:
      f: -rw------- root:ops
      l: lrwxrwxrwx alice:root f
recurses:
  digest: f3c666e0bd36
  succeeded: true
  tasks:
    web1:
      - file changed
      - file ok
  registered: {}
  files:
    web1:
      d: drwxr-x--- alice:root
      d/e: drwxr-x--- alice:root
      d/e/g: -rw-r----- alice:root
      d/f: -rwxr-x--- alice:root
takes odd names as they are:
  digest: f2d3425c6408
  succeeded: true
  tasks:
    web1:
      - file changed
      - file changed
  registered: {}
  files:
    web1:
      -r it's a "dir"; *: drwxr-xr-x root:root
      "café\nsecond line": -rw-r--r-- root:root
expands variables in a path:
  digest: 6795be403989
  succeeded: true
  tasks:
    web1:
      - file changed
  registered:
    web1:
      r:
        path: /case/d
        changed: true
        uid: 0
        gid: 0
        owner: root
        group: root
        mode: "0755"
        state: directory
        size: 40
        failed: false
  files:
    web1:
      d: drwxr-xr-x root:root
