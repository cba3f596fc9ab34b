# From ansible-core 2.20, by `npm run record:ansible`.
get_url writes, names and keeps files:
  digest: b5bdf97685e0
  succeeded: true
  tasks:
    web1:
      - get_url changed
      - get_url ok
      - get_url changed
      - get_url changed
      - get_url ok
      - get_url changed
      - get_url changed
      - get_url changed
      - get_url changed
      - get_url changed
      - get_url changed
  registered:
    web1:
      made:
        msg: OK (4 bytes)
        status_code: 200
        changed: true
        checksum_dest: null
        checksum_src: 389cc6b7ae5a659383eab5dfc253764eccf84732
        dest: /case/made
        url: http://127.0.0.1:8080/files/a.txt
        uid: 1500
        gid: 1600
        owner: alice
        group: ops
        mode: "0750"
        state: file
        size: 4
        failed: false
      fresh:
        url: http://127.0.0.1:8080/files/a.txt
        dest: /case/fresh
        changed: false
        msg: "HTTP Error 304: Not Modified"
        status_code: 304
        uid: 0
        gid: 0
        owner: root
        group: root
        mode: "0644"
        state: file
        size: 4
        failed: false
      stale:
        msg: OK (4 bytes)
        status_code: 200
        changed: true
        checksum_dest: 281bac2b704617e807850e07e54bae3469f6a2e7
        checksum_src: 389cc6b7ae5a659383eab5dfc253764eccf84732
        dest: /case/stale
        url: http://127.0.0.1:8080/files/a.txt
        uid: 1500
        gid: 0
        owner: alice
        group: root
        mode: "0640"
        state: file
        size: 4
        failed: false
      forced:
        msg: OK (4 bytes)
        status_code: 200
        changed: true
        checksum_dest: 281bac2b704617e807850e07e54bae3469f6a2e7
        checksum_src: 389cc6b7ae5a659383eab5dfc253764eccf84732
        dest: /case/forced
        url: http://127.0.0.1:8080/files/a.txt
        uid: 0
        gid: 0
        owner: root
        group: root
        mode: "0644"
        state: file
        size: 4
        failed: false
      again:
        msg: OK (4 bytes)
        status_code: 200
        changed: false
        checksum_dest: 389cc6b7ae5a659383eab5dfc253764eccf84732
        checksum_src: 389cc6b7ae5a659383eab5dfc253764eccf84732
        dest: /case/forced
        url: http://127.0.0.1:8080/files/a.txt
        uid: 0
        gid: 0
        owner: root
        group: root
        mode: "0644"
        state: file
        size: 4
        failed: false
      wrong:
        msg: OK (4 bytes)
        status_code: 200
        changed: true
        checksum_dest: 281bac2b704617e807850e07e54bae3469f6a2e7
        checksum_src: 389cc6b7ae5a659383eab5dfc253764eccf84732
        dest: /case/wrong
        url: http://127.0.0.1:8080/files/a.txt
        uid: 0
        gid: 0
        owner: root
        group: root
        mode: "0644"
        state: file
        size: 4
        failed: false
      right:
        msg: file already exists but file attributes changed
        changed: true
        checksum_dest: null
        checksum_src: null
        dest: /case/right
        url: http://127.0.0.1:8080/none
        uid: 0
        gid: 0
        owner: root
        group: root
        mode: "0600"
        state: file
        size: 4
        failed: false
      listed:
        msg: OK (4 bytes)
        status_code: 200
        changed: true
        checksum_dest: null
        checksum_src: 389cc6b7ae5a659383eab5dfc253764eccf84732
        dest: /case/d/a.txt
        url: http://127.0.0.1:8080/files/a.txt
        uid: 0
        gid: 0
        owner: root
        group: root
        mode: "0644"
        state: file
        size: 4
        failed: false
      named:
        results:
          - msg: OK (6 bytes)
            status_code: 200
            changed: true
            checksum_dest: null
            checksum_src: d4d72ce35917e4c678a27583ca4c51617d2f69ae
            dest: /case/d/from server.txt
            url: http://127.0.0.1:8080/named
            uid: 0
            gid: 0
            owner: root
            group: root
            mode: "0644"
            state: file
            size: 6
            failed: false
            item: named
            ansible_loop_var: item
          - msg: OK (12 bytes)
            status_code: 200
            changed: true
            checksum_dest: null
            checksum_src: c524339f1c61b33a914e5fe0d45738b13fedc7f1
            dest: /case/d/health
            url: http://127.0.0.1:8080/moved
            uid: 0
            gid: 0
            owner: root
            group: root
            mode: "0644"
            state: file
            size: 12
            failed: false
            item: moved
            ansible_loop_var: item
          - msg: OK (26 bytes)
            status_code: 200
            changed: true
            checksum_dest: null
            checksum_src: a167b5de67ef5c4068ea4cb21fda74af5873a68f
            dest: /case/d/encoded
            url: http://127.0.0.1:8080/encoded
            uid: 0
            gid: 0
            owner: root
            group: root
            mode: "0644"
            state: file
            size: 6
            failed: false
            item: encoded
            ansible_loop_var: item
        skipped: false
        changed: true
        msg: All items completed
      local:
        msg: OK (4 bytes)
        status_code: null
        changed: true
        checksum_dest: null
        checksum_src: 389cc6b7ae5a659383eab5dfc253764eccf84732
        dest: /case/local
        url: file:///srv/www/a.txt
        uid: 0
        gid: 0
        owner: root
        group: root
        mode: "0644"
        state: file
        size: 4
        failed: false
  files:
    web1:
      d: drwxr-xr-x root:root
      d/a.txt: "-rw-r--r-- root:root | new\n"
      d/encoded: "-rw-r--r-- root:root | plain\n"
      d/from server.txt: "-rw-r--r-- root:root | named\n"
      d/health: "-rw-r--r-- root:root | fine, café\n"
      forced: "-rw-r--r-- root:root | new\n"
      fresh: "-rw-r--r-- root:root | old\n"
      local: "-rw-r--r-- root:root | new\n"
      made: "-rwxr-x--- alice:ops | new\n"
      private: -rw-r--r-- root:root | welcome
      right: "-rw------- root:root | new\n"
      stale: "-rw-r----- alice:root | new\n"
      wrong: "-rw-r--r-- root:root | new\n"
get_url fails and leaves the old file:
  digest: bc43deaf255c
  succeeded: true
  tasks:
    web1:
      - get_url ignored
      - get_url ignored
      - get_url ignored
      - get_url ignored
      - get_url ignored
      - get_url ignored
  registered:
    web1:
      missing:
        status_code: 404
        response: "HTTP Error 404: Not Found"
        url: http://127.0.0.1:8080/none
        dest: /case/f
        failed: true
        uid: 0
        gid: 0
        owner: root
        group: root
        mode: "0644"
        state: file
        size: 4
        changed: false
  files:
    web1:
      f: "-rw-r--r-- root:root | old\n"
unarchive adds, replaces and sets attributes:
  digest: 5ec8ff3fce63
  succeeded: true
  tasks:
    web1:
      - unarchive changed
      - unarchive ok
      - unarchive changed
      - unarchive changed
      - unarchive changed
      - unarchive changed
      - unarchive changed
      - unarchive skipped
  registered:
    web1:
      first:
        handler: TgzArchive
        dest: /case/old
        src: /tmp/a/a.tgz
        changed: true
        files:
          - top/
          - top/empty/
          - top/link
          - top/none
          - top/one
          - top/sub/
          - top/sub/deep/
          - top/sub/deep/-a b é
          - top/sub/run
          - top/twin
        uid: 0
        gid: 0
        owner: root
        group: root
        mode: "0755"
        state: directory
        failed: false
      again:
        handler: TgzArchive
        dest: /case/old/
        src: /tmp/a/a.tgz
        changed: false
        uid: 0
        gid: 0
        owner: root
        group: root
        mode: "0755"
        state: directory
        failed: false
      owned:
        handler: TarArchive
        dest: /case/1
        src: /tmp/a/a.tbz
        changed: true
        uid: 0
        gid: 0
        owner: root
        group: root
        mode: "0755"
        state: directory
        failed: false
      stripped:
        handler: TarArchive
        dest: /case/2
        src: /tmp/a/a.txz
        changed: true
        files:
          - ""
          - empty/
          - link
          - none
          - one
          - sub/
          - sub/deep/
          - sub/deep/-a b é
          - sub/run
          - twin
        uid: 0
        gid: 0
        owner: root
        group: root
        mode: "0700"
        state: directory
        failed: false
      dotted:
        handler: TarArchive
        dest: /case/4
        src: /tmp/a/dot.tar
        changed: true
        uid: 0
        gid: 1600
        owner: root
        group: ops
        mode: "0700"
        state: directory
        failed: false
      skipped:
        skipped: true
        msg: skipped, since /case/old/top/one exists
        changed: false
  files:
    web1:
      "1": drwxr-xr-x root:root
      "2": drwx------ root:root
      "3": drwxr-xr-x root:root
      "4": drwx------ root:ops
      "5": drwxr-xr-x root:root
      "6": drwxr-xr-x root:root
      (look): "/case/1/top/twin 2\n/case/old/top/twin 2"
      1/top: drwxr-xr-x alice:root
      1/top/link: lrwxrwxrwx alice:root sub/run
      1/top/none: -rw-r--r-- alice:4000
      1/top/one: "-rw-r--r-- alice:ops | one\n"
      1/top/sub: drwxr-x--- alice:root
      1/top/sub/run: "-rwxr-xr-x alice:root | run\n"
      1/top/twin: "-rw-r--r-- alice:ops | one\n"
      2/empty: drwx------ root:root
      2/link: lrwxrwxrwx root:root sub/run
      2/none: -rwx------ 4000:4000
      2/one: "-rwx------ alice:ops | one\n"
      2/sub: drwx------ root:root
      2/sub/deep: drwx------ root:root
      2/sub/deep/-a b é: "-rwx------ root:root | é\n"
      2/sub/run: "-rwx------ root:root | run\n"
      2/twin: "-rwx------ alice:ops | one\n"
      3/pot: drwxr-xr-x root:root
      3/pot/sub: drwxr-x--- root:root
      3/pot/sub/deep: drwxr-xr-x root:root
      3/pot/sub/deep/-a b é: "-rw-r--r-- root:root | é\n"
      3/pot/sub/run: "-rwsr-xr-x root:root | run\n"
      4/empty: drwx------ root:ops
      4/link: lrwxrwxrwx root:ops sub/run
      4/none: -rw------- 4000:ops
      4/one: "-rw------- alice:ops | one\n"
      4/sub: drwx------ root:ops
      4/sub/deep: drwx------ root:ops
      4/sub/deep/-a b é: "-rw------- root:ops | é\n"
      4/sub/run: "-rwx------ root:ops | run\n"
      4/twin: "-rw------- alice:ops | one\n"
      5/top: drwxr-xr-x alice:root
      5/top/sub: drwxr-xr-x root:root
      5/top/sub/deep: drwxr-xr-x root:root
      5/top/sub/deep/-a b é: "-rw-r--r-- alice:root | é\n"
      old: drwxr-xr-x root:root
      old/top: drwxr-xr-x root:root
      old/top/empty: drwxr-xr-x root:root
      old/top/link: lrwxrwxrwx root:root sub/run
      old/top/mine: "-rw-r--r-- root:root | mine\n"
      old/top/none: -rw-r--r-- 4000:4000
      old/top/one: "-rw-r--r-- alice:ops | one\n"
      old/top/sub: drwxr-x--- root:root
      old/top/sub/deep: drwxr-xr-x root:root
      old/top/sub/deep/-a b é: "-rw-r--r-- root:root | é\n"
      old/top/sub/run: "-rwsr-xr-x root:root | run\n"
      old/top/twin: "-rw-r--r-- alice:ops | one\n"
unarchive of a zip file, as another user, and of newer files:
  digest: f1b6e391208a
  succeeded: true
  tasks:
    web1:
      - unarchive changed
      - unarchive changed
      - file changed
      - unarchive changed
      - unarchive changed
  registered:
    web1:
      zip:
        handler: ZipArchive
        dest: /case/2
        src: /tmp/a/a.zip
        changed: true
        files:
          - top/
          - top/empty/
          - top/link
          - top/none
          - top/one
          - top/twin
        uid: 0
        gid: 0
        owner: root
        group: root
        mode: "0755"
        state: directory
        failed: false
  files:
    web1:
      "1": drwxr-xr-x root:root
      "2": drwxr-xr-x root:root
      "3": drwxr-sr-x alice:ops
      "4": drwxr-xr-x root:root
      "5": drwxr-xr-x root:root
      "6": drwxr-xr-x root:root
      1/top: drwxr-xr-x root:root
      1/top/empty: drwxr-xr-x root:root
      1/top/link: lrwxrwxrwx root:root sub/run
      1/top/none: -rw-r--r-- root:root
      1/top/one: "-rw-r--r-- root:root | one\n"
      1/top/sub: drwxr-x--- root:root
      1/top/sub/deep: drwxr-xr-x root:root
      1/top/sub/deep/-a b é: "-rw-r--r-- root:root | é\n"
      1/top/sub/run: "-rwxr-xr-x root:root | run\n"
      1/top/twin: "-rw-r--r-- root:root | one\n"
      2/top: drwxr-x--- alice:root
      2/top/empty: drwxr-x--- alice:root
      2/top/link: lrwxrwxrwx alice:root sub/run
      2/top/none: -rwxr-x--- alice:root
      2/top/one: "-rwxr-x--- alice:root | one\n"
      2/top/twin: "-rwxr-x--- alice:root | one\n"
      3/top: drwxr-sr-x alice:ops
      3/top/empty: drwxr-sr-x alice:ops
      3/top/link: lrwxrwxrwx alice:ops sub/run
      3/top/none: -rw-r--r-- alice:ops
      3/top/one: "-rw-r--r-- alice:ops | one\n"
      3/top/sub: drwxr-s--- alice:ops
      3/top/sub/deep: drwxr-sr-x alice:ops
      3/top/sub/deep/-a b é: "-rw-r--r-- alice:ops | é\n"
      3/top/sub/run: "-rwxr-xr-x alice:ops | run\n"
      3/top/twin: "-rw-r--r-- alice:ops | one\n"
      old: drwxr-xr-x root:root
      old/top: drwxr-xr-x root:root
      old/top/empty: drwxr-xr-x root:root
      old/top/link: "-rw-r--r-- root:root | x\n"
      old/top/mine: "-rw-r--r-- root:root | mine\n"
      old/top/none: lrwxrwxrwx root:root mine
      old/top/one: "-rw-r--r-- root:root | old\n"
      old/top/sub: drwxr-x--- root:root
      old/top/sub/deep: drwxr-xr-x root:root
      old/top/sub/deep/-a b é: "-rw-r--r-- root:root | é\n"
      old/top/sub/run: "-rwsr-xr-x root:root | run\n"
unarchive of the playbook's file and of an address:
  digest: 20134b8d7b36
  succeeded: true
  tasks:
    web1:
      - command ok
      - unarchive changed
      - unarchive changed
      - unarchive ignored
      - unarchive ignored
  registered:
    web1:
      sent:
        handler: TgzArchive
        dest: /case/a
        changed: true
        uid: 0
        gid: 0
        owner: root
        group: root
        mode: "0755"
        state: directory
        failed: false
      fetched:
        handler: TgzArchive
        dest: /case/b
        changed: true
        uid: 0
        gid: 0
        owner: root
        group: root
        mode: "0755"
        state: directory
        failed: false
  files:
    web1:
      a: drwxr-xr-x root:root
      a/app: drw------- root:root
      a/app/app.conf: "-rw------- root:root | POOL=1\n"
      b: drwxr-xr-x root:root
      b/page: "-rw-r--r-- root:root | served\n"
    web2:
      a: drwxr-xr-x root:root
      b: drwxr-xr-x root:root
    db1:
      a: drwxr-xr-x root:root
      b: drwxr-xr-x root:root
