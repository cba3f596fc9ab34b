# From ansible-core 2.20, by `npm run record:ansible`.
edits by a pattern that spans lines, and a line with its own end:
  digest: 540c9b73996f
  succeeded: true
  tasks:
    web1:
      - blockinfile changed
      - blockinfile changed
      - lineinfile changed
      - lineinfile changed
      - replace changed
      - lineinfile ok
  registered:
    web1:
      r:
        rc: 0
        changed: true
        failed: false
      missing:
        rc: 257
        failed: false
        changed: false
        failed_when_result: false
  files:
    web1:
      after: "-rw-r--r-- root:root | backend a\n  balance first\n# BEGIN ANSIBLE MANAGED BLOCK\n  server new\n# END ANSIBLE MANAGED BLOCK\nbackend b\n  balance first\nlisten stats\n"
      before: "-rw-r--r-- root:root | backend a\n  balance first\nbackend b\n# BEGIN ANSIBLE MANAGED BLOCK\n  server new\n# END ANSIBLE MANAGED BLOCK\n  balance first\nlisten stats\n"
      first: "-rw-r--r-- root:root | [a]\nwanted\nx\nwanted\n"
      greedy: "-rw-r--r-- root:root | a 1\nb 1 c 1\n"
      lines: "-rw-r--r-- root:root | top\nentry\n\n"
commands in a linked folder, and in check mode:
  digest: 83bb86d760da
  succeeded: true
  tasks:
    web1:
      - shell changed
      - command ok
      - command ignored
      - command changed
      - command skipped
      - raw changed
      - assert ok
  registered:
    web1:
      real:
        changed: true
        stdout: /case/releases
        stderr: ""
        rc: 0
        cmd: cd .. && pwd
        msg: ""
        stdout_lines:
          - /case/releases
        stderr_lines: []
        failed: false
      guarded:
        changed: false
        stdout: skipped, since ../done exists
        stderr: ""
        rc: 0
        cmd:
          - pwd
        msg: Did not run command since '../done' exists
        stdout_lines:
          - skipped, since ../done exists
        stderr_lines: []
        failed: false
      nowhere:
        changed: false
        stdout: ""
        stderr: ""
        rc: null
        cmd:
          - pwd
        failed: true
        stdout_lines: []
        stderr_lines: []
      would:
        changed: true
        stdout: ""
        stderr: ""
        rc: 0
        cmd:
          - touch
          - /case/made
        msg: Command would have run if not in check mode
        stdout_lines: []
        stderr_lines: []
        failed: false
      unknown:
        changed: false
        stdout: ""
        stderr: ""
        rc: 0
        cmd:
          - touch
          - /case/made
        msg: Command would have run if not in check mode
        skipped: true
        stdout_lines: []
        stderr_lines: []
        failed: false
      raw:
        rc: 0
        stdout: "ran\n"
        stdout_lines:
          - ran
        stderr: ""
        stderr_lines: []
        changed: true
        failed: false
  files:
    web1:
      current: lrwxrwxrwx root:root releases/v2
      releases: drwxr-xr-x root:root
      releases/done: -rw-r--r-- root:root
      releases/v2: drwxr-xr-x root:root
a condition that cannot be evaluated keeps the result:
  digest: f75cc1f9d57b
  succeeded: true
  tasks:
    web1:
      - command ignored
      - command ignored
  registered:
    web1:
      r:
        changed: true
        stdout: done
        stderr: ""
        rc: 0
        cmd:
          - echo
          - done
        stdout_lines:
          - done
        stderr_lines: []
        failed: true
      s:
        changed: true
        stdout: done
        stderr: ""
        rc: 0
        cmd:
          - echo
          - done
        stdout_lines:
          - done
        stderr_lines: []
        failed: true
  files: {}
a value inside quotes is plain text:
  digest: 4cb67cb1782d
  succeeded: true
  tasks:
    web1:
      - shell ok
  registered:
    web1:
      r:
        changed: false
        stdout: beta
        stderr: ""
        rc: 0
        cmd: echo beta | grep -E '(alpha|beta)'
        msg: ""
        stdout_lines:
          - beta
        stderr_lines: []
        failed: false
  files: {}
recurse follows links, and hard links are made:
  digest: 882efdbbf5f3
  succeeded: true
  tasks:
    web1:
      - file changed
      - file changed
      - file ok
      - file ignored
      - file changed
  registered:
    web1:
      made:
        dest: /case/twin
        src: /case/kept
        changed: true
        uid: 0
        gid: 0
        owner: root
        group: root
        mode: "0600"
        state: hard
        size: 2
        failed: false
      again:
        dest: /case/twin
        src: /case/kept
        changed: false
        uid: 0
        gid: 0
        owner: root
        group: root
        mode: "0600"
        state: hard
        size: 2
        failed: false
  files:
    web1:
      (look): "kept 3\n./kept\n./old\n./twin"
      far: drwx--x--x alice:root
      far/f: "-rw------- alice:root | x\n"
      kept: "-rw------- root:root | x\n"
      key: "-rw------- alice:root | x\n"
      old: "-rw------- root:root | x\n"
      tree: drwx--x--x alice:root
      tree/far: lrwxrwxrwx alice:root ../far
      tree/link: lrwxrwxrwx alice:root /case/key
      tree/none: lrwxrwxrwx alice:root none
      twin: "-rw------- root:root | x\n"
copy keeps links that loop, and copies a folder on the host:
  digest: 0d00e142a046
  succeeded: true
  tasks:
    web1:
      - shell ok
      - copy changed
      - copy changed
      - copy changed
      - copy changed
      - copy ok
  registered: {}
  files:
    web1:
      followed: drwxr-xr-x root:root
      followed/a: drwxr-xr-x root:root
      followed/a/f: "-rw-r--r-- root:root | x\n"
      followed/a/up: lrwxrwxrwx root:root ..
      followed/f: "-rw-r--r-- root:root | x\n"
      followed/none: lrwxrwxrwx root:root none
      from: drwxr-xr-x root:root
      from/e: drwxr-x--- root:root
      from/e/f: "-rw-r--r-- root:root | x\n"
      from/e/l: lrwxrwxrwx root:root f
      from/g: "-rwxr-x--- root:root | y\n"
      into: drwxr-xr-x root:root
      into/from: drwxr-xr-x alice:root
      into/from/e: drwxr-x--- alice:root
      into/from/e/f: "-rw-r--r-- alice:root | x\n"
      into/from/e/l: lrwxrwxrwx alice:root f
      into/from/g: "-rwxr-x--- alice:root | y\n"
      into/from/own: "-rw-r--r-- alice:root | y\n"
      kept: drwxr-xr-x root:root
      kept/a: drwxr-xr-x root:root
      kept/a/f: "-rw-r--r-- root:root | x\n"
      kept/a/up: lrwxrwxrwx root:root ..
      kept/f: lrwxrwxrwx root:root a/f
      kept/none: lrwxrwxrwx root:root none
      new: drwxr-xr-x root:root
      new/e: drwxr-x--- root:root
      new/e/f: "-rw-r--r-- root:root | x\n"
      new/e/l: lrwxrwxrwx root:root f
      new/g: "-rwxr-x--- root:root | y\n"
    web2:
      from: drwxr-xr-x root:root
      from/e: drwxr-x--- root:root
      from/e/f: "-rw-r--r-- root:root | x\n"
      from/e/l: lrwxrwxrwx root:root f
      from/g: "-rwxr-x--- root:root | y\n"
      into: drwxr-xr-x root:root
      into/from: drwxr-xr-x root:root
      into/from/g: "-rw-r--r-- root:root | older\n"
      into/from/own: "-rw-r--r-- root:root | y\n"
    db1:
      from: drwxr-xr-x root:root
      from/e: drwxr-x--- root:root
      from/e/f: "-rw-r--r-- root:root | x\n"
      from/e/l: lrwxrwxrwx root:root f
      from/g: "-rwxr-x--- root:root | y\n"
      into: drwxr-xr-x root:root
      into/from: drwxr-xr-x root:root
      into/from/g: "-rw-r--r-- root:root | older\n"
      into/from/own: "-rw-r--r-- root:root | y\n"
find names what it could not read:
  digest: c9cbbe35b789
  succeeded: true
  tasks:
    web1:
      - find ok
      - find ok
  registered:
    web1:
      r:
        files:
          - path: /case/f
            mode: "0644"
            isdir: false
            ischr: false
            isblk: false
            isreg: true
            isfifo: false
            islnk: false
            issock: false
            uid: 0
            gid: 0
            size: 4
            nlink: 1
            gr_name: root
            pw_name: root
            wusr: true
            rusr: true
            xusr: false
            wgrp: false
            rgrp: true
            xgrp: false
            woth: false
            roth: true
            xoth: false
            isuid: false
            isgid: false
        changed: false
        matched: 1
        examined: 3
        skipped_paths:
          /case/shut: "[Errno 13] Permission denied: '/case/shut'"
        failed: false
      whole:
        files:
          - path: /case/f
            mode: "0644"
            isdir: false
            ischr: false
            isblk: false
            isreg: true
            isfifo: false
            islnk: false
            issock: false
            uid: 0
            gid: 0
            size: 4
            nlink: 1
            gr_name: root
            pw_name: root
            wusr: true
            rusr: true
            xusr: false
            wgrp: false
            rgrp: true
            xgrp: false
            woth: false
            roth: true
            xoth: false
            isuid: false
            isgid: false
            checksum: 05dec960e24d918b8a73a1c53bcbbaac2ee5c2e0
        changed: false
        matched: 1
        examined: 3
        skipped_paths: {}
        failed: false
  files:
    web1:
      f: "-rw-r--r-- root:root | a\nb\n"
      g: "-rw------- root:root | c\n"
      shut: drwx------ root:root
      shut/f: -rw-r--r-- root:root
service takes the options of systemd:
  digest: "155249558677"
  succeeded: true
  tasks:
    web1:
      - service changed
  registered:
    web1:
      r:
        name: demo
        changed: true
        state: started
        failed: false
  files:
    web1:
      (look): active
include_vars reads a folder, and template takes other delimiters:
  digest: 6f3c73c82edd
  succeeded: true
  tasks:
    web1:
      - include_vars ignored
      - include_vars ok
      - include_vars ok
      - template changed
  registered:
    web1:
      all:
        ansible_included_var_files:
          - /play/conf/a.yaml
          - /play/conf/b.yml
          - /play/conf/a/deep.json
        ansible_facts:
          one: b
          three: a
          two: deep
        failed: false
        changed: false
      some:
        ansible_included_var_files:
          - /play/conf/a.yaml
        ansible_facts:
          top:
            one: a
            three: a
        failed: false
        changed: false
  files:
    web1:
      t: "-rw-r--r-- root:root | b {{ kept }} t.j2\n"
uri gives cookies:
  digest: f5554a3180f1
  succeeded: true
  tasks:
    web1:
      - uri ok
      - uri ok
  registered:
    web1:
      r:
        redirected: true
        url: http://127.0.0.1:8080/health
        status: 200
        content_type: text/plain
        content_length: "12"
        x_queue_depth: "7"
        cookies_string: session=a1
        cookies:
          session: a1
        msg: OK (12 bytes)
        changed: false
        failed: false
      skipped:
        stdout: skipped, since '/case' exists
        changed: false
        failed: false
  files: {}
facts beyond the common ones:
  digest: f11fb8ee6f58
  succeeded: true
  tasks:
    web1:
      - assert ok
      - 'debug ok | [{"run": {"n": 1}, "site": {"main": {"role": "web"}}}, "apt", {"address": "127.0.0.1", "broadcast": "", "netmask": "255.0.0.0", "network": "127.0.0.0", "prefix": "8"}, {"status": "disabled"}, {}]'
      - "debug ok | [\n  false,\n  false,\n  false,\n  1\n]"
  registered: {}
  files: {}
setup gathers subsets:
  digest: 9e06f7f6b8f1
  succeeded: true
  tasks:
    web1:
      - setup ok
      - "debug ok | [\n  true,\n  false\n]"
      - setup ok
      - "debug ok | [\n  true,\n  false,\n  false\n]"
      - setup ok
      - "debug ok | [\n  65536,\n  false\n]"
      - setup ignored
  registered: {}
  files: {}
