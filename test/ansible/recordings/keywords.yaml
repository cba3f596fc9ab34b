# From ansible-core 2.20, by `npm run record:ansible`.
when with a list:
  digest: 8a3e6a2160be
  succeeded: true
  tasks:
    web1:
      - debug ok | both
      - debug skipped
      - debug skipped
  registered:
    web1:
      r:
        changed: false
        skipped: true
        skip_reason: Conditional result was False
        false_condition: region == 'south'
      literal:
        changed: false
        skipped: true
        skip_reason: Conditional result was False
        false_condition: false
  files: {}
when with an undefined name fails:
  digest: d98ca237ebd7
  succeeded: false
  tasks:
    web1:
      - debug skipped
      - debug failed
  registered: {}
  files: {}
when is checked before the arguments:
  digest: 445e64f924df
  succeeded: true
  tasks:
    web1:
      - debug skipped
  registered: {}
  files: {}
result tests:
  digest: 596c7c21700e
  succeeded: true
  tasks:
    web1:
      - command changed
      - command ignored
      - command skipped
      - debug ok | True False True False | True True False False | False False True True
  registered:
    web1:
      ran:
        changed: true
        stdout: ""
        stderr: ""
        rc: 0
        cmd:
          - "true"
        msg: ""
        stdout_lines: []
        stderr_lines: []
        failed: false
      bad:
        changed: true
        stdout: ""
        stderr: ""
        rc: 1
        cmd:
          - "false"
        failed: true
        stdout_lines: []
        stderr_lines: []
      passed:
        changed: false
        skipped: true
        skip_reason: Conditional result was False
        false_condition: false
  files: {}
changed_when:
  digest: 17783ce14fc2
  succeeded: true
  tasks:
    web1:
      - command ok
      - command changed
      - debug changed | forced
      - copy ok
  registered:
    web1:
      r:
        changed: false
        stdout: same
        stderr: ""
        rc: 0
        cmd:
          - echo
          - same
        msg: ""
        stdout_lines:
          - same
        stderr_lines: []
        failed: false
      s:
        changed: true
        stdout: new
        stderr: ""
        rc: 0
        cmd:
          - echo
          - new
        msg: ""
        stdout_lines:
          - new
        stderr_lines: []
        failed: false
  files:
    web1:
      f: -rw-r--r-- root:root | x
failed_when:
  digest: 09424054dc2c
  succeeded: true
  tasks:
    web1:
      - shell changed
      - command ignored
      - slurp ok
  registered:
    web1:
      r:
        changed: true
        stdout: ""
        stderr: ""
        rc: 1
        cmd: exit 1
        failed: false
        msg: non-zero return code
        stdout_lines: []
        stderr_lines: []
        failed_when_result: false
      s:
        changed: true
        stdout: ERROR
        stderr: ""
        rc: 0
        cmd:
          - echo
          - ERROR
        stdout_lines:
          - ERROR
        stderr_lines: []
        failed: true
        failed_when_result: true
  files: {}
a failure ends only its host:
  digest: 2f8435e00070
  succeeded: false
  tasks:
    db1:
      - fail skipped
      - debug ok | ['web1', 'db1'] ['web1', 'db1']
    web1:
      - fail skipped
      - debug ok | ['web1', 'db1'] ['web1', 'db1']
    web2:
      - fail failed
  registered: {}
  files: {}
ignore_errors from a template:
  digest: b84450695a67
  succeeded: false
  tasks:
    web1:
      - fail ignored
      - fail failed
  registered: {}
  files: {}
until holds on a later try:
  digest: 992d5ca54675
  succeeded: true
  tasks:
    web1:
      - shell changed
  registered:
    web1:
      r:
        changed: true
        stdout: "3"
        stderr: ""
        rc: 0
        cmd: echo x >> /case/tries; wc -l < /case/tries
        msg: ""
        stdout_lines:
          - "3"
        stderr_lines: []
        failed: false
        attempts: 3
  files:
    web1:
      tries: "-rw-r--r-- root:root | x\nx\nx\n"
until never holds:
  digest: f5d173420ffb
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
        rc: 0
        cmd: echo x >> /case/tries
        stdout_lines: []
        stderr_lines: []
        failed: true
        attempts: 2
  files:
    web1:
      tries: "-rw-r--r-- root:root | x\nx\nx\n"
retries without until:
  digest: b454084172f4
  succeeded: true
  tasks:
    web1:
      - shell changed
  registered:
    web1:
      r:
        changed: true
        stdout: ""
        stderr: ""
        rc: 0
        cmd: echo x >> /case/tries; test $(wc -l < /case/tries) = 2
        msg: ""
        stdout_lines: []
        stderr_lines: []
        failed: false
        attempts: 2
  files:
    web1:
      tries: "-rw-r--r-- root:root | x\nx\n"
environment is layered:
  digest: eb1b12d7ac01
  succeeded: true
  tasks:
    web1:
      - shell changed
  registered:
    web1:
      r:
        changed: true
        stdout: play block it's $task 5
        stderr: ""
        rc: 0
        cmd: echo "$A $B $C $N"
        msg: ""
        stdout_lines:
          - play block it's $task 5
        stderr_lines: []
        failed: false
  files: {}
become another user:
  digest: 01b103c872db
  succeeded: true
  tasks:
    web1:
      - shell changed
      - command changed
      - lineinfile changed
  registered:
    web1:
      r:
        changed: true
        stdout: "alice\n/home/alice"
        stderr: ""
        rc: 0
        cmd: id -un; echo $HOME
        msg: ""
        stdout_lines:
          - alice
          - /home/alice
        stderr_lines: []
        failed: false
      without:
        changed: true
        stdout: root
        stderr: ""
        rc: 0
        cmd:
          - id
          - -un
        msg: ""
        stdout_lines:
          - root
        stderr_lines: []
        failed: false
  files:
    web1:
      mine: drwxr-xr-x alice:root
      mine/f: "-rw-r--r-- alice:alice | x\n"
become for a play:
  digest: af68ecb8f0b4
  succeeded: true
  tasks:
    web1:
      - command changed
      - command changed
      - lineinfile ignored
  registered:
    web1:
      r:
        changed: true
        stdout: alice
        stderr: ""
        rc: 0
        cmd:
          - id
          - -un
        msg: ""
        stdout_lines:
          - alice
        stderr_lines: []
        failed: false
      off_again:
        changed: true
        stdout: root
        stderr: ""
        rc: 0
        cmd:
          - id
          - -un
        msg: ""
        stdout_lines:
          - root
        stderr_lines: []
        failed: false
  files: {}
remote_user:
  digest: 5ca98c10bd0e
  succeeded: true
  tasks:
    web1:
      - command changed
  registered:
    web1:
      r:
        changed: true
        stdout: alice
        stderr: ""
        rc: 0
        cmd:
          - id
          - -un
        msg: ""
        stdout_lines:
          - alice
        stderr_lines: []
        failed: false
  files: {}
timeout ends a task:
  digest: cb14ce45b778
  succeeded: true
  tasks:
    web1:
      - command ignored
      - debug ok | after
  registered: {}
  files: {}
throttle takes hosts in turn:
  digest: df15afd8f84e
  succeeded: true
  tasks:
    db1:
      - shell changed
    web1:
      - shell changed
    web2:
      - shell changed
  registered: {}
  files: {}
no_log still registers:
  digest: dc7e2096ecb0
  succeeded: true
  tasks:
    web1:
      - command changed
      - assert ok
  registered: {}
  files: {}
args and vars on a task:
  digest: e7e96c36a3df
  succeeded: true
  tasks:
    web1:
      - copy changed
  registered: {}
  files:
    web1:
      f: -rw------- root:root | NORTH
omit drops an argument:
  digest: f8ae1498d9a5
  succeeded: true
  tasks:
    web1:
      - copy changed
  registered: {}
  files:
    web1:
      a: -rw-r--r-- root:root | x
      b: -rw------- root:root | x
check_mode on one task:
  digest: 8ea14dde7fa1
  succeeded: true
  tasks:
    web1:
      - copy changed
      - stat ok
  registered:
    web1:
      r:
        changed: false
        stat:
          exists: false
        failed: false
  files: {}
a check run changes nothing:
  digest: 52ce24a2d25f
  succeeded: true
  tasks:
    web1:
      - command ok
      - lineinfile changed
      - file changed
      - debug ok | True root
  registered:
    web1:
      r:
        changed: false
        stdout: root
        stderr: ""
        rc: 0
        cmd:
          - id
          - -un
        msg: ""
        stdout_lines:
          - root
        stderr_lines: []
        failed: false
  files:
    web1:
      f: "-rw-r--r-- root:root | pool 1\n"
tags choose tasks:
  digest: c9d8162a3300
  succeeded: true
  tasks:
    web1:
      - debug ok | a
      - debug ok | always
      - debug ok | asked for
      - debug ok | inherited
  registered: {}
  files: {}
tags are skipped:
  digest: 6d5fe2fcb955
  succeeded: true
  tasks:
    web1:
      - debug ok | b
  registered: {}
  files: {}
an unreachable host leaves:
  digest: e81a5a7d5d3d
  succeeded: false
  tasks:
    web1:
      - ping ok
      - debug ok | reached
    web2:
      - ping unreachable
  registered: {}
  files: {}
ignore_unreachable:
  digest: fc04c7004f96
  succeeded: true
  tasks:
    web1:
      - ping unreachable
      - debug ok | true
  registered: {}
  files: {}
