# From ansible-core 2.20, by `npm run record:ansible`.
stat of a file:
  digest: b12ef1576f8b
  succeeded: true
  tasks:
    web1:
      - stat ok
  registered:
    web1:
      r:
        changed: false
        stat:
          exists: true
          path: /case/f
          mode: "2750"
          isdir: false
          ischr: false
          isblk: false
          isreg: true
          isfifo: false
          islnk: false
          issock: false
          uid: 1500
          gid: 1600
          size: 6
          nlink: 1
          wusr: true
          rusr: true
          xusr: true
          wgrp: false
          rgrp: true
          xgrp: true
          woth: false
          roth: false
          xoth: false
          isuid: false
          isgid: true
          readable: true
          writeable: true
          executable: true
          pw_name: alice
          gr_name: ops
          checksum: f572d396fae9206628714fb2ce00f72e94f2258f
        failed: false
  files:
    web1:
      f: "-rwxr-s--- alice:ops | hello\n"
stat of a folder and of nothing:
  digest: d2d3f5d5b628
  succeeded: true
  tasks:
    web1:
      - stat ok
      - stat ok
  registered:
    web1:
      r:
        changed: false
        stat:
          exists: true
          path: /case/d
          mode: "0755"
          isdir: true
          ischr: false
          isblk: false
          isreg: false
          isfifo: false
          islnk: false
          issock: false
          uid: 0
          gid: 0
          nlink: 2
          wusr: true
          rusr: true
          xusr: true
          wgrp: false
          rgrp: true
          xgrp: true
          woth: false
          roth: true
          xoth: true
          isuid: false
          isgid: false
          readable: true
          writeable: true
          executable: true
          pw_name: root
          gr_name: root
        failed: false
      missing:
        changed: false
        stat:
          exists: false
        failed: false
  files:
    web1:
      d: drwxr-xr-x root:root
      f: -rw-r--r-- root:root
stat of a link:
  digest: 697c17cd2c38
  succeeded: true
  tasks:
    web1:
      - stat ok
      - stat ok
      - stat ok
  registered:
    web1:
      r:
        changed: false
        stat:
          exists: true
          path: /case/l
          mode: "0777"
          isdir: false
          ischr: false
          isblk: false
          isreg: false
          isfifo: false
          islnk: true
          issock: false
          uid: 0
          gid: 0
          size: 1
          nlink: 1
          wusr: true
          rusr: true
          xusr: true
          wgrp: true
          rgrp: true
          xgrp: true
          woth: true
          roth: true
          xoth: true
          isuid: false
          isgid: false
          readable: true
          writeable: true
          executable: false
          lnk_source: /case/f
          lnk_target: f
          pw_name: root
          gr_name: root
        failed: false
      followed:
        changed: false
        stat:
          exists: true
          path: /case/l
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
          size: 2
          nlink: 1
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
          readable: true
          writeable: true
          executable: false
          pw_name: root
          gr_name: root
          checksum: 6fcf9dfbd479ed82697fee719b9f8c610a11ff2a
        failed: false
      broken:
        changed: false
        stat:
          exists: false
        failed: false
  files:
    web1:
      broken: lrwxrwxrwx root:root nowhere
      f: "-rw-r--r-- root:root | x\n"
      l: lrwxrwxrwx root:root f
stat of a pipe, and other checksums:
  digest: b630856be307
  succeeded: true
  tasks:
    web1:
      - stat ok
      - stat ok
      - stat ok
  registered:
    web1:
      r:
        changed: false
        stat:
          exists: true
          path: /case/p
          mode: "0644"
          isdir: false
          ischr: false
          isblk: false
          isreg: false
          isfifo: true
          islnk: false
          issock: false
          uid: 0
          gid: 0
          size: 0
          nlink: 1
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
          readable: true
          writeable: true
          executable: false
          pw_name: root
          gr_name: root
        failed: false
      summed:
        changed: false
        stat:
          exists: true
          path: /case/f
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
          size: 2
          nlink: 1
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
          readable: true
          writeable: true
          executable: false
          pw_name: root
          gr_name: root
          checksum: 73cb3858a687a8494ca3323053016282f3dad39d42cf62ca4e79dda2aac7d9ac
        failed: false
      bare:
        changed: false
        stat:
          exists: true
          path: /case/f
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
          size: 2
          nlink: 1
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
          readable: true
          writeable: true
          executable: false
          pw_name: root
          gr_name: root
        failed: false
        failed_when_result: false
  files:
    web1:
      f: "-rw-r--r-- root:root | x\n"
      p: prw-r--r-- root:root
stat in a check run:
  digest: b27947d7f98b
  succeeded: true
  tasks:
    web1:
      - stat ok
      - debug ok | 0750 True False False False root True True 6fcf9dfbd479ed82697fee719b9f8c610a11ff2a | 0777 False False True False root True True /case/f | 0755 False True False False root True True | 0644 False False False True root True False
  registered: {}
  files:
    web1:
      d: drwxr-xr-x root:root
      f: "-rwxr-x--- root:root | x\n"
      l: lrwxrwxrwx root:root f
      p: prw-r--r-- root:root
slurp reads bytes:
  digest: bd165d683efb
  succeeded: true
  tasks:
    web1:
      - slurp ok
      - slurp ok
      - debug ok | text
  registered:
    web1:
      r:
        content: YQD/Cg==
        source: /case/f
        encoding: base64
        failed: false
        changed: false
      linked:
        content: dGV4dAo=
        source: /case/l
        encoding: base64
        failed: false
        changed: false
  files:
    web1:
      f: "-rw-r--r-- root:root | (Latin-1) a\u0000ÿ\n"
      g: "-rw-r--r-- root:root | text\n"
      l: lrwxrwxrwx root:root g
slurp of what is no file:
  digest: 34a465888ef1
  succeeded: true
  tasks:
    web1:
      - slurp ignored
      - slurp ignored
  registered: {}
  files: {}
find describes a file:
  digest: f346acc80fe8
  succeeded: true
  tasks:
    web1:
      - find ok
  registered:
    web1:
      r:
        files:
          - path: /case/a.log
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
            size: 2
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
        msg: All paths examined
        matched: 1
        skipped_paths: {}
        failed: false
  files:
    web1:
      a.log: "-rw-r--r-- root:root | x\n"
find by pattern:
  digest: dce395c67280
  succeeded: true
  tasks:
    web1:
      - find ok
      - "debug ok | /case/a.log\n/case/c d.log | /case/a.log\n/case/b.txt | /case/b.txt\n/case/big\n/case/c d.log"
  registered:
    web1:
      r:
        results:
          - changed: false
            msg: All paths examined
            matched: 2
            skipped_paths: {}
            failed: false
            item: "*.log"
            ansible_loop_var: item
          - changed: false
            msg: All paths examined
            matched: 2
            skipped_paths: {}
            failed: false
            item: a.*,b.???
            ansible_loop_var: item
          - changed: false
            msg: All paths examined
            matched: 3
            skipped_paths: {}
            failed: false
            item:
              - "[!a]*"
            ansible_loop_var: item
        skipped: false
        msg: All items completed
        changed: false
  files:
    web1:
      .cache: drwxr-xr-x root:root
      .cache/g.log: -rw-r--r-- root:root
      .hidden.log: -rw-r--r-- root:root
      a.log: -rw-r--r-- root:root
      b.txt: "-rw-r--r-- root:root | x\nERROR here\n"
      big: "-rw-r--r-- root:root | 1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12\n13\n14\n15\n16\n17\n18\n19\n20\n"
      c d.log: -rw-r--r-- root:root
      link.log: lrwxrwxrwx root:root a.log
      sub: drwxr-xr-x root:root
      sub/deep: drwxr-xr-x root:root
      sub/deep/f.log: -rw-r--r-- root:root
      sub/e.log: -rw-r--r-- root:root
find recurses:
  digest: cc5cac4ebd63
  succeeded: true
  tasks:
    web1:
      - find ok
      - find ok
      - debug ok | ['/case/.cache/g.log', '/case/a.log', '/case/c d.log', '/case/sub/deep/f.log', '/case/sub/e.log'] ['/case/.cache/g.log', '/case/.hidden.log', '/case/a.log', '/case/c d.log', '/case/sub/e.log']
  registered:
    web1:
      r:
        changed: false
        msg: All paths examined
        matched: 5
        skipped_paths: {}
        failed: false
      s:
        changed: false
        msg: All paths examined
        matched: 5
        skipped_paths: {}
        failed: false
  files:
    web1:
      .cache: drwxr-xr-x root:root
      .cache/g.log: -rw-r--r-- root:root
      .hidden.log: -rw-r--r-- root:root
      a.log: -rw-r--r-- root:root
      b.txt: "-rw-r--r-- root:root | x\nERROR here\n"
      big: "-rw-r--r-- root:root | 1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12\n13\n14\n15\n16\n17\n18\n19\n20\n"
      c d.log: -rw-r--r-- root:root
      link.log: lrwxrwxrwx root:root a.log
      sub: drwxr-xr-x root:root
      sub/deep: drwxr-xr-x root:root
      sub/deep/f.log: -rw-r--r-- root:root
      sub/e.log: -rw-r--r-- root:root
find by type:
  digest: b06918e9b794
  succeeded: true
  tasks:
    web1:
      - find ok
      - "debug ok | /case/sub | /case/link.log | /case/a.log\n/case/b.txt\n/case/big\n/case/c d.log\n/case/link.log\n/case/sub"
  registered:
    web1:
      r:
        results:
          - changed: false
            msg: All paths examined
            matched: 1
            skipped_paths: {}
            failed: false
            item: directory
            ansible_loop_var: item
          - changed: false
            msg: All paths examined
            matched: 1
            skipped_paths: {}
            failed: false
            item: link
            ansible_loop_var: item
          - changed: false
            msg: All paths examined
            matched: 6
            skipped_paths: {}
            failed: false
            item: any
            ansible_loop_var: item
        skipped: false
        msg: All items completed
        changed: false
  files:
    web1:
      .cache: drwxr-xr-x root:root
      .cache/g.log: -rw-r--r-- root:root
      .hidden.log: -rw-r--r-- root:root
      a.log: -rw-r--r-- root:root
      b.txt: "-rw-r--r-- root:root | x\nERROR here\n"
      big: "-rw-r--r-- root:root | 1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12\n13\n14\n15\n16\n17\n18\n19\n20\n"
      c d.log: -rw-r--r-- root:root
      link.log: lrwxrwxrwx root:root a.log
      sub: drwxr-xr-x root:root
      sub/deep: drwxr-xr-x root:root
      sub/deep/f.log: -rw-r--r-- root:root
      sub/e.log: -rw-r--r-- root:root
find by age, size and content:
  digest: 336aca5b237b
  succeeded: true
  tasks:
    web1:
      - find ok
      - find ok
      - find ok
      - find ok
      - "debug ok | /case/a.log\n/case/big\n/case/b.txt"
  registered:
    web1:
      old:
        changed: false
        msg: All paths examined
        matched: 1
        skipped_paths: {}
        failed: false
      large:
        changed: false
        msg: All paths examined
        matched: 1
        skipped_paths: {}
        failed: false
      larger:
        changed: false
        msg: All paths examined
        matched: 0
        skipped_paths: {}
        failed: false
      holding:
        changed: false
        msg: All paths examined
        matched: 1
        skipped_paths: {}
        failed: false
  files:
    web1:
      .cache: drwxr-xr-x root:root
      .cache/g.log: -rw-r--r-- root:root
      .hidden.log: -rw-r--r-- root:root
      a.log: -rw-r--r-- root:root
      b.txt: "-rw-r--r-- root:root | x\nERROR here\n"
      big: "-rw-r--r-- root:root | 1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12\n13\n14\n15\n16\n17\n18\n19\n20\n"
      c d.log: -rw-r--r-- root:root
      link.log: lrwxrwxrwx root:root a.log
      sub: drwxr-xr-x root:root
      sub/deep: drwxr-xr-x root:root
      sub/deep/f.log: -rw-r--r-- root:root
      sub/e.log: -rw-r--r-- root:root
find by expression, in several folders:
  digest: fc16ccb05453
  succeeded: true
  tasks:
    web1:
      - find ok
      - "debug ok | /case/a.log\n/case/sub/e.log"
  registered:
    web1:
      r:
        changed: false
        matched: 2
        skipped_paths:
          /case/missing: "'/case/missing' is not a directory"
        failed: false
  files:
    web1:
      .cache: drwxr-xr-x root:root
      .cache/g.log: -rw-r--r-- root:root
      .hidden.log: -rw-r--r-- root:root
      a.log: -rw-r--r-- root:root
      b.txt: "-rw-r--r-- root:root | x\nERROR here\n"
      big: "-rw-r--r-- root:root | 1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12\n13\n14\n15\n16\n17\n18\n19\n20\n"
      c d.log: -rw-r--r-- root:root
      link.log: lrwxrwxrwx root:root a.log
      sub: drwxr-xr-x root:root
      sub/deep: drwxr-xr-x root:root
      sub/deep/f.log: -rw-r--r-- root:root
      sub/e.log: -rw-r--r-- root:root
wait_for an open and a closed port:
  digest: d63dc0f53c20
  succeeded: true
  tasks:
    web1:
      - wait_for ok
      - wait_for ok
      - wait_for ok
  registered:
    web1:
      r:
        state: started
        port: 22
        search_regex: null
        match_groups: []
        match_groupdict: {}
        path: null
        failed: false
        changed: false
  files: {}
wait_for a greeting:
  digest: 5898df71f709
  succeeded: true
  tasks:
    web1:
      - wait_for ok
  registered:
    web1:
      r:
        state: started
        port: 22
        search_regex: OpenSSH
        match_groups: []
        match_groupdict: {}
        path: null
        failed: false
        changed: false
  files: {}
wait_for runs out of time:
  digest: dd20a6312b0d
  succeeded: true
  tasks:
    web1:
      - wait_for ignored
      - debug ok | Timeout when waiting for 127.0.0.1:9
  registered:
    web1:
      r:
        failed: true
        changed: false
  files: {}
wait_for text in a file:
  digest: e22495cedd51
  succeeded: true
  tasks:
    web1:
      - shell changed
      - wait_for ok
      - wait_for ok
  registered:
    web1:
      r:
        port: null
        search_regex: ^ready on (?P<port_number>\d+)$
        match_groups:
          - "81"
        match_groupdict:
          port_number: "81"
        path: /case/log
        failed: false
        changed: false
  files:
    web1:
      log: "-rw-r--r-- root:root | starting\nready on 81\n"
uri gets a page:
  digest: 976341375cdb
  succeeded: true
  tasks:
    web1:
      - uri ok
      - uri ok
  registered:
    web1:
      r:
        content: "fine, café\n"
        redirected: false
        url: http://127.0.0.1:8080/health
        status: 200
        content_type: text/plain
        content_length: "12"
        x_queue_depth: "7"
        msg: OK (12 bytes)
        changed: false
        failed: false
      head:
        redirected: false
        url: http://127.0.0.1:8080/health
        status: 200
        content_type: text/plain
        content_length: "12"
        x_queue_depth: "7"
        msg: OK (12 bytes)
        changed: false
        failed: false
  files: {}
uri sends and reads JSON:
  digest: 6113185eee02
  succeeded: true
  tasks:
    web1:
      - uri ok
  registered:
    web1:
      r:
        redirected: false
        url: http://127.0.0.1:8080/echo
        status: 200
        content_type: application/json
        content_length: "114"
        msg: OK (114 bytes)
        changed: false
        json:
          method: POST
          body: '{"text": "a \"b\"\n", "n": 1}'
          type: application/json
          token: abc
        failed: false
  files: {}
uri sends a form or plain text:
  digest: 3adc3961d8fa
  succeeded: true
  tasks:
    web1:
      - uri ok
      - uri ok
  registered:
    web1:
      form:
        redirected: false
        url: http://127.0.0.1:8080/echo
        status: 200
        content_type: application/json
        content_length: "106"
        msg: OK (106 bytes)
        changed: false
        json:
          method: PUT
          body: a=b+c%26d&n=1&n=2
          type: application/x-www-form-urlencoded
          token: null
        failed: false
      plain:
        redirected: false
        url: http://127.0.0.1:8080/echo
        status: 200
        content_type: application/json
        content_length: "106"
        msg: OK (106 bytes)
        changed: false
        json:
          method: POST
          body: "@/etc/hostname\n"
          type: application/x-www-form-urlencoded
          token: null
        failed: false
  files: {}
uri judges the status:
  digest: dc11e7c5f776
  succeeded: true
  tasks:
    web1:
      - uri ignored
      - uri ok
      - "debug ok | Status code was 404 and not [200]: HTTP Error 404: Not Found"
  registered:
    web1:
      r:
        redirected: false
        url: http://127.0.0.1:8080/nothing
        status: 404
        content_type: text/plain
        content_length: "12"
        changed: false
        failed: true
      accepted:
        redirected: false
        url: http://127.0.0.1:8080/nothing
        status: 404
        content_type: text/plain
        content_length: "12"
        msg: "HTTP Error 404: Not Found"
        body: no such page
        changed: false
        failed: false
  files: {}
uri gets no answer:
  digest: 5229f7cbbe2c
  succeeded: true
  tasks:
    web1:
      - uri ignored
  registered:
    web1:
      r:
        redirected: false
        url: http://127.0.0.1:9/
        status: -1
        changed: false
        failed: true
  files: {}
uri follows a redirect:
  digest: f127c1780d9b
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
        msg: OK (12 bytes)
        changed: false
        failed: false
      stayed:
        redirected: false
        url: http://127.0.0.1:8080/moved
        status: 302
        content_type: text/plain
        content_length: "0"
        location: http://127.0.0.1:8080/health
        msg: "HTTP Error 302: Found"
        body: ""
        changed: false
        failed: false
  files: {}
uri logs in:
  digest: 786c3ba79825
  succeeded: true
  tasks:
    web1:
      - uri ok
      - uri ignored
  registered: {}
  files: {}
