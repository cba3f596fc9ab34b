# From ansible-core 2.20, by `npm run record:ansible`.
command gives its output:
  digest: 63788be3b6ce
  succeeded: true
  tasks:
    web1:
      - command changed
  registered:
    web1:
      r:
        changed: true
        stdout: "one\ntwo"
        stderr: ""
        rc: 0
        cmd:
          - printf
          - one\ntwo\n\n
        msg: ""
        stdout_lines:
          - one
          - two
        stderr_lines: []
        failed: false
  files: {}
command reads no shell syntax:
  digest: 5be113a9ad95
  succeeded: true
  tasks:
    web1:
      - command changed
  registered:
    web1:
      r:
        changed: true
        stdout: a | b > /case/c; d && * `e` $(f)
        stderr: ""
        rc: 0
        cmd:
          - echo
          - a
          - "|"
          - b
          - ">"
          - /case/c;
          - d
          - "&&"
          - "*"
          - "`e`"
          - $(f)
        msg: ""
        stdout_lines:
          - a | b > /case/c; d && * `e` $(f)
        stderr_lines: []
        failed: false
  files: {}
command splits at spaces outside quotes:
  digest: 96b07a2d421a
  succeeded: true
  tasks:
    web1:
      - command changed
  registered:
    web1:
      r:
        changed: true
        stdout: '[a b][c  "d"][e f][][gh ij][k"l][m\n]'
        stderr: ""
        rc: 0
        cmd:
          - printf
          - "[%s]"
          - a b
          - c  "d"
          - e f
          - ""
          - gh ij
          - k"l
          - m\n
        msg: ""
        stdout_lines:
          - '[a b][c  "d"][e f][][gh ij][k"l][m\n]'
        stderr_lines: []
        failed: false
  files: {}
command expands variables and the home folder:
  digest: 4fe590b47f93
  succeeded: true
  tasks:
    web1:
      - command changed
      - command changed
  registered:
    web1:
      r:
        changed: true
        stdout: "[/root][/root/x][/home/alice/y][a~][/root][a  b][a  bc][$UNSET][${UNSET}][$1][5$]"
        stderr: ""
        rc: 0
        cmd:
          - printf
          - "[%s]"
          - "~"
          - ~/x
          - ~alice/y
          - a~
          - $HOME
          - $SPACED
          - ${SPACED}c
          - $UNSET
          - ${UNSET}
          - $1
          - 5$
        msg: ""
        stdout_lines:
          - "[/root][/root/x][/home/alice/y][a~][/root][a  b][a  bc][$UNSET][${UNSET}][$1][5$]"
        stderr_lines: []
        failed: false
      plain:
        changed: true
        stdout: $HOME ~
        stderr: ""
        rc: 0
        cmd:
          - echo
          - $HOME
          - "~"
        msg: ""
        stdout_lines:
          - $HOME ~
        stderr_lines: []
        failed: false
  files: {}
command takes argv:
  digest: f4b3ae974d79
  succeeded: true
  tasks:
    web1:
      - command changed
  registered:
    web1:
      r:
        changed: true
        stdout: a b|it's|7|
        stderr: ""
        rc: 0
        cmd:
          - printf
          - "%s|"
          - a b
          - it's
          - "7"
        msg: ""
        stdout_lines:
          - a b|it's|7|
        stderr_lines: []
        failed: false
  files: {}
command fails by its exit code:
  digest: 30c158977fad
  succeeded: true
  tasks:
    web1:
      - command ignored
      - debug ok | non-zero return code
  registered:
    web1:
      r:
        changed: true
        stdout: out
        stderr: err
        rc: 3
        cmd:
          - sh
          - -c
          - echo out; echo err >&2; exit 3
        failed: true
        stdout_lines:
          - out
        stderr_lines:
          - err
  files: {}
command that is not installed:
  digest: 9161c3265b01
  succeeded: true
  tasks:
    web1:
      - command ignored
  registered:
    web1:
      r:
        rc: 2
        stdout: ""
        failed: true
        stdout_lines: []
        changed: false
  files: {}
command in a folder:
  digest: 872dc32262ce
  succeeded: true
  tasks:
    web1:
      - command changed
      - command changed
      - command changed
      - command ignored
  registered:
    web1:
      r:
        changed: true
        stdout: /case/a b
        stderr: ""
        rc: 0
        cmd:
          - pwd
        msg: ""
        stdout_lines:
          - /case/a b
        stderr_lines: []
        failed: false
      inline:
        changed: true
        stdout: /case
        stderr: ""
        rc: 0
        cmd:
          - pwd
        msg: ""
        stdout_lines:
          - /case
        stderr_lines: []
        failed: false
      home:
        changed: true
        stdout: /home/alice
        stderr: ""
        rc: 0
        cmd:
          - pwd
        msg: ""
        stdout_lines:
          - /home/alice
        stderr_lines: []
        failed: false
  files:
    web1:
      a b: drwxr-xr-x root:root
command with creates:
  digest: a496b917fbff
  succeeded: true
  tasks:
    web1:
      - command changed
      - command ok
  registered:
    web1:
      r:
        changed: false
        stdout: skipped, since /case/made exists
        stderr: ""
        rc: 0
        cmd:
          - touch
          - /case/again
        msg: Did not run command since '/case/made' exists
        stdout_lines:
          - skipped, since /case/made exists
        stderr_lines: []
        failed: false
  files:
    web1:
      made: -rw-r--r-- root:root
command with removes:
  digest: 6a2af2313e27
  succeeded: true
  tasks:
    web1:
      - command changed
      - command ok
  registered:
    web1:
      r:
        changed: false
        stdout: skipped, since /case/old does not exist
        stderr: ""
        rc: 0
        cmd:
          - rm
          - /case/old
        msg: Did not run command since '/case/old' does not exist
        stdout_lines:
          - skipped, since /case/old does not exist
        stderr_lines: []
        failed: false
  files: {}
creates is a pattern, from chdir:
  digest: f970dc7d8d3e
  succeeded: true
  tasks:
    web1:
      - command ok
      - command changed
  registered:
    web1:
      matched:
        changed: false
        stdout: skipped, since a *.log exists
        stderr: ""
        rc: 0
        cmd:
          - echo
          - ran
        msg: Did not run command since 'a *.log' exists
        stdout_lines:
          - skipped, since a *.log exists
        stderr_lines: []
        failed: false
      unmatched:
        changed: true
        stdout: ran
        stderr: ""
        rc: 0
        cmd:
          - echo
          - ran
        msg: ""
        stdout_lines:
          - ran
        stderr_lines: []
        failed: false
  files:
    web1:
      a 1.log: -rw-r--r-- root:root
command with stdin:
  digest: a22bd5251ff6
  succeeded: true
  tasks:
    web1:
      - command changed
      - command changed
  registered:
    web1:
      r:
        changed: true
        stdout: "8"
        stderr: ""
        rc: 0
        cmd:
          - wc
          - -c
        msg: ""
        stdout_lines:
          - "8"
        stderr_lines: []
        failed: false
      bare:
        changed: true
        stdout: "3"
        stderr: ""
        rc: 0
        cmd:
          - wc
          - -c
        msg: ""
        stdout_lines:
          - "3"
        stderr_lines: []
        failed: false
  files: {}
command keeps empty ends if asked:
  digest: 80d9bbcc43f0
  succeeded: true
  tasks:
    web1:
      - command changed
  registered:
    web1:
      r:
        changed: true
        stdout: "a\r\n\nb\n\n"
        stderr: ""
        rc: 0
        cmd:
          - printf
          - a\r\n\nb\n\n
        msg: ""
        stdout_lines:
          - a
          - ""
          - b
          - ""
        stderr_lines: []
        failed: false
  files: {}
shell runs a pipeline:
  digest: 3d9e8e348963
  succeeded: true
  tasks:
    web1:
      - shell changed
  registered:
    web1:
      r:
        changed: true
        stdout: "a\nb"
        stderr: ""
        rc: 0
        cmd: printf 'b\na\n' | sort | tee /case/sorted
        msg: ""
        stdout_lines:
          - a
          - b
        stderr_lines: []
        failed: false
  files:
    web1:
      sorted: "-rw-r--r-- root:root | a\nb\n"
shell runs several lines:
  digest: 20dbc08a6563
  succeeded: true
  tasks:
    web1:
      - shell changed
  registered:
    web1:
      r:
        changed: true
        stdout: "n=1\nn=2\n  indented"
        stderr: ""
        rc: 0
        msg: ""
        stdout_lines:
          - n=1
          - n=2
          - "  indented"
        stderr_lines: []
        failed: false
  files: {}
shell with another executable:
  digest: 0c476ea88d1d
  succeeded: true
  tasks:
    web1:
      - shell changed
  registered:
    web1:
      r:
        changed: true
        stdout: ac bc
        stderr: ""
        rc: 0
        cmd: echo {a,b}c; [[ 1 == 1 ]]
        msg: ""
        stdout_lines:
          - ac bc
        stderr_lines: []
        failed: false
  files: {}
shell exits 255:
  digest: 12a90bd649fe
  succeeded: true
  tasks:
    web1:
      - shell ignored
  registered:
    web1:
      r:
        changed: true
        stdout: ""
        stderr: ""
        rc: 255
        cmd: exit 255
        failed: true
        stdout_lines: []
        stderr_lines: []
  files: {}
shell with stdin and chdir:
  digest: f4380dafc5f4
  succeeded: true
  tasks:
    web1:
      - shell changed
  registered:
    web1:
      r:
        changed: true
        stdout: y x /case
        stderr: ""
        rc: 0
        cmd: read a; read b; echo "$b $a $PWD"
        msg: ""
        stdout_lines:
          - y x /case
        stderr_lines: []
        failed: false
  files: {}
shell with a quoted value:
  digest: 18a4963187dc
  succeeded: true
  tasks:
    web1:
      - shell changed
  registered:
    web1:
      r:
        changed: true
        stdout: it's; $(rm x) "y"
        stderr: ""
        rc: 0
        cmd: echo 'it'"'"'s; $(rm x) "y"'
        msg: ""
        stdout_lines:
          - it's; $(rm x) "y"
        stderr_lines: []
        failed: false
  files: {}
shell with creates:
  digest: a981f5f8cf2f
  succeeded: true
  tasks:
    web1:
      - shell ok
  registered:
    web1:
      r:
        changed: false
        stdout: skipped, since /case/done exists
        stderr: ""
        rc: 0
        cmd: echo x > /case/again
        msg: Did not run command since '/case/done' exists
        stdout_lines:
          - skipped, since /case/done exists
        stderr_lines: []
        failed: false
  files:
    web1:
      done: -rw-r--r-- root:root
raw keeps line ends:
  digest: ba52d0087f51
  succeeded: true
  tasks:
    web1:
      - raw changed
      - raw ignored
  registered:
    web1:
      r:
        rc: 0
        stdout: "one\ntwo\n"
        stdout_lines:
          - one
          - two
        stderr: ""
        stderr_lines: []
        changed: true
        failed: false
      bad:
        rc: 4
        stdout: ""
        stdout_lines: []
        stderr: ""
        stderr_lines: []
        changed: true
        failed: true
  files: {}
script with arguments:
  digest: 03e15f8604fb
  succeeded: true
  tasks:
    web1:
      - script changed
  registered:
    web1:
      r:
        rc: 0
        stdout: "[one][two three][/case]\n"
        stdout_lines:
          - "[one][two three][/case]"
        stderr: ""
        stderr_lines: []
        changed: true
        failed: false
  files: {}
script with an interpreter:
  digest: 07c2a8cf0ce8
  succeeded: true
  tasks:
    web1:
      - script ignored
  registered:
    web1:
      r:
        rc: 3
        stdout: "3\n"
        stdout_lines:
          - "3"
        stderr: ""
        stderr_lines: []
        changed: true
        failed: true
  files: {}
script with creates:
  digest: d3efb81b2f24
  succeeded: true
  tasks:
    web1:
      - script changed
      - script skipped
  registered: {}
  files:
    web1:
      made: "-rw-r--r-- root:root | made\n"
full module names:
  digest: ffc826472140
  succeeded: true
  tasks:
    web1:
      - command changed
      - debug ok | full
  registered:
    web1:
      r:
        changed: true
        stdout: full
        stderr: ""
        rc: 0
        cmd:
          - echo
          - full
        msg: ""
        stdout_lines:
          - full
        stderr_lines: []
        failed: false
  files: {}
