# From ansible-core 2.20, by `npm run record:ansible`.
host patterns:
  digest: 90fb3549f98a
  succeeded: true
  tasks:
    db1:
      - debug ok | without
      - debug ok | both
      - "debug ok | db1\nweb1\nweb2"
    web1:
      - "debug ok | db1\nweb1\nweb2"
      - debug ok | first
    web2:
      - debug ok | without
      - "debug ok | db1\nweb1\nweb2"
  registered: {}
  files: {}
hosts from a variable, with a limit:
  digest: d3db390b056f
  succeeded: true
  tasks:
    db1:
      - debug ok | ['web2', 'db1'] ['web1', 'web2']
    web2:
      - debug ok | ['web2', 'db1'] ['web1', 'web2']
  registered: {}
  files: {}
serial takes batches:
  digest: 335691c953f0
  succeeded: true
  tasks:
    db1:
      - debug changed | ['db1'] of ['web1', 'web2', 'db1']
      - lineinfile changed
      - lineinfile changed
    web1:
      - debug changed | ['web1', 'web2'] of ['web1', 'web2', 'db1']
      - lineinfile changed
      - lineinfile changed
    web2:
      - debug changed | ['web1', 'web2'] of ['web1', 'web2', 'db1']
  registered: {}
  files:
    db1:
      order: "-rw-r--r-- root:root | task web1\nhandler web1\ntask db1\nhandler db1\n"
serial as a list and a percentage:
  digest: 942f2a21416e
  succeeded: true
  tasks:
    db1:
      - "debug ok | web2\ndb1"
      - debug ok | db1
    web1:
      - debug ok | web1
      - debug ok | web1
    web2:
      - "debug ok | web2\ndb1"
      - debug ok | web2
  registered: {}
  files: {}
a batch that fails whole ends the run:
  digest: "817915834772"
  succeeded: false
  tasks:
    web1:
      - fail skipped
    web2:
      - fail failed
  registered: {}
  files: {}
max_fail_percentage is passed:
  digest: c517d5570956
  succeeded: false
  tasks:
    db1:
      - fail skipped
    web1:
      - fail skipped
    web2:
      - fail failed
  registered: {}
  files: {}
max_fail_percentage is only reached:
  digest: 7b523a0374ff
  succeeded: false
  tasks:
    web1:
      - fail skipped
      - debug ok | goes on
    web2:
      - fail failed
  registered: {}
  files: {}
any_errors_fatal on a play:
  digest: 141cb625675a
  succeeded: false
  tasks:
    db1:
      - fail skipped
    web1:
      - fail skipped
    web2:
      - fail failed
  registered: {}
  files: {}
any_errors_fatal on a task:
  digest: c80bc1dfbdd7
  succeeded: false
  tasks:
    db1:
      - fail failed
    web1:
      - fail skipped
      - fail skipped
    web2:
      - fail skipped
      - fail failed
  registered: {}
  files: {}
a failed host stays out of later plays:
  digest: bb91b5fa8630
  succeeded: false
  tasks:
    db1:
      - "debug ok | web2\ndb1"
    web1:
      - fail failed
    web2:
      - fail skipped
      - "debug ok | web2\ndb1"
  registered: {}
  files: {}
end_play:
  digest: e52a1d41e671
  succeeded: true
  tasks:
    web1:
      - debug ok | before
      - debug ok | next play
    web2:
      - debug ok | before
      - debug ok | next play
  registered: {}
  files: {}
end_host:
  digest: 3a04c8f68d23
  succeeded: true
  tasks:
    web1:
      - debug ok | next play
    web2:
      - debug ok | goes on
      - debug ok | next play
  registered: {}
  files: {}
run_once shares its result:
  digest: 9d6a8b7163f2
  succeeded: true
  tasks:
    web1:
      - command changed
      - set_fact ok
      - debug ok | web1 web1
    web2:
      - debug ok | web1 web1
  registered:
    db1:
      r: null
    web1:
      r:
        changed: true
        stdout: web1
        stderr: ""
        rc: 0
        cmd:
          - hostname
        msg: ""
        stdout_lines:
          - web1
        stderr_lines: []
        failed: false
    web2:
      r:
        changed: true
        stdout: web1
        stderr: ""
        rc: 0
        cmd:
          - hostname
        msg: ""
        stdout_lines:
          - web1
        stderr_lines: []
        failed: false
  files: {}
a failure under run_once fails all:
  digest: d830b88a001c
  succeeded: false
  tasks:
    web1:
      - fail failed
  registered: {}
  files: {}
delegate_to another host:
  digest: 33941faba7cf
  succeeded: true
  tasks:
    web1:
      - shell changed
      - copy changed
    web2:
      - shell changed
      - copy changed
  registered:
    db1:
      r: null
    web1:
      r:
        changed: true
        stdout: web1 10 on db1
        stderr: ""
        rc: 0
        cmd: echo web1 10 on $(hostname)
        msg: ""
        stdout_lines:
          - web1 10 on db1
        stderr_lines: []
        failed: false
    web2:
      r:
        changed: true
        stdout: web2 20 on db1
        stderr: ""
        rc: 0
        cmd: echo web2 20 on $(hostname)
        msg: ""
        stdout_lines:
          - web2 20 on db1
        stderr_lines: []
        failed: false
  files:
    db1:
      web1: -rw-r--r-- root:root | x
      web2: -rw-r--r-- root:root | x
delegate_to in a loop:
  digest: 8f2d08fa5984
  succeeded: true
  tasks:
    web1:
      - command changed
  registered:
    web1:
      r:
        results:
          - changed: true
            stdout: db1
            stderr: ""
            rc: 0
            cmd:
              - hostname
            msg: ""
            stdout_lines:
              - db1
            stderr_lines: []
            failed: false
            item: db1
            ansible_loop_var: item
          - changed: true
            stdout: web1
            stderr: ""
            rc: 0
            cmd:
              - hostname
            msg: ""
            stdout_lines:
              - web1
            stderr_lines: []
            failed: false
            item: web1
            ansible_loop_var: item
          - changed: true
            stdout: web2
            stderr: ""
            rc: 0
            cmd:
              - hostname
            msg: ""
            stdout_lines:
              - web2
            stderr_lines: []
            failed: false
            item: web2
            ansible_loop_var: item
        skipped: false
        changed: true
        msg: All items completed
  files: {}
delegated edits of one file all land:
  digest: d9fe9336f3cc
  succeeded: true
  tasks:
    db1:
      - lineinfile changed
    web1:
      - lineinfile changed
    web2:
      - lineinfile changed
  registered: {}
  files:
    web1:
      f: -rw-r--r-- root:root
    web2:
      f: -rw-r--r-- root:root
    db1:
      f: "-rw-r--r-- root:root | web1\nweb2\ndb1\n"
delegate_to localhost:
  digest: cda83cafe2ec
  succeeded: true
  tasks:
    web1:
      - command changed
      - command changed
      - copy changed
  registered:
    web1:
      r:
        changed: true
        stdout: operator
        stderr: ""
        rc: 0
        cmd:
          - hostname
        msg: ""
        stdout_lines:
          - operator
        stderr_lines: []
        failed: false
      short:
        changed: true
        stdout: operator
        stderr: ""
        rc: 0
        cmd:
          - hostname
        msg: ""
        stdout_lines:
          - operator
        stderr_lines: []
        failed: false
  files:
    operator:
      here: -rw-r--r-- root:root | web1
a delegated set_fact stays with its host:
  digest: fe63a2eabe53
  succeeded: true
  tasks:
    web1:
      - set_fact ok
      - debug ok | here False
  registered: {}
  files: {}
a play on localhost:
  digest: da1646696c18
  succeeded: true
  tasks:
    localhost:
      - shell ok
      - debug ok | localhost ['web1', 'web2']
  registered: {}
  files: {}
a local connection:
  digest: d938138abf52
  succeeded: true
  tasks:
    web1:
      - command changed
  registered:
    web1:
      r:
        changed: true
        stdout: operator
        stderr: ""
        rc: 0
        cmd:
          - hostname
        msg: ""
        stdout_lines:
          - operator
        stderr_lines: []
        failed: false
  files: {}
ansible_host names the address:
  digest: dd28f3d8d2d2
  succeeded: true
  tasks:
    web1:
      - command ok
  registered:
    web1:
      r:
        changed: false
        stdout: db1
        stderr: ""
        rc: 0
        cmd:
          - hostname
        msg: ""
        stdout_lines:
          - db1
        stderr_lines: []
        failed: false
  files: {}
import_playbook:
  digest: c6ee5211e462
  succeeded: true
  tasks:
    web1:
      - debug ok | /play
      - debug ok | imported /play/more
  registered: {}
  files: {}
