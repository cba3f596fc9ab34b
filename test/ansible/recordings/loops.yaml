# From ansible-core 2.20, by `npm run record:ansible`.
loop registers each item:
  digest: d8a01a170f18
  succeeded: true
  tasks:
    web1:
      - command changed
  registered:
    web1:
      r:
        results:
          - changed: true
            stdout: a
            stderr: ""
            rc: 0
            cmd:
              - echo
              - a
            msg: ""
            stdout_lines:
              - a
            stderr_lines: []
            failed: false
            item: a
            ansible_loop_var: item
          - changed: true
            stdout: "2"
            stderr: ""
            rc: 0
            cmd:
              - echo
              - "2"
            msg: ""
            stdout_lines:
              - "2"
            stderr_lines: []
            failed: false
            item: 2
            ansible_loop_var: item
        skipped: false
        changed: true
        msg: All items completed
  files: {}
loop with when:
  digest: 933f6d8f3eb5
  succeeded: true
  tasks:
    web1:
      - debug ok | 1 | 3
      - debug skipped
  registered:
    web1:
      r:
        results:
          - msg: 1
            failed: false
            changed: false
            item: 1
            ansible_loop_var: item
          - changed: false
            skipped: true
            skip_reason: Conditional result was False
            false_condition: item != 2
            item: 2
            ansible_loop_var: item
          - msg: 3
            failed: false
            changed: false
            item: 3
            ansible_loop_var: item
        skipped: false
        msg: All items completed
        changed: false
      none_ran:
        results:
          - changed: false
            skipped: true
            skip_reason: Conditional result was False
            false_condition: item == 2
            item: 1
            ansible_loop_var: item
        skipped: true
        msg: All items skipped
        changed: false
  files: {}
loop over nothing:
  digest: a2067b7a7346
  succeeded: true
  tasks:
    web1:
      - debug skipped
  registered:
    web1:
      r:
        changed: false
        skipped: true
        skipped_reason: No items in the list
        results: []
  files: {}
loop goes on after a failed item:
  digest: 68faae9ac73f
  succeeded: true
  tasks:
    web1:
      - shell ignored
  registered:
    web1:
      r:
        results:
          - changed: true
            stdout: ""
            stderr: ""
            rc: 0
            cmd: exit 0
            msg: ""
            stdout_lines: []
            stderr_lines: []
            failed: false
            item: 0
            ansible_loop_var: item
          - changed: true
            stdout: ""
            stderr: ""
            rc: 1
            cmd: exit 1
            failed: true
            stdout_lines: []
            stderr_lines: []
            item: 1
            ansible_loop_var: item
          - changed: true
            stdout: ""
            stderr: ""
            rc: 0
            cmd: exit 0
            msg: ""
            stdout_lines: []
            stderr_lines: []
            failed: false
            item: 0
            ansible_loop_var: item
        skipped: false
        changed: true
        failed: true
  files: {}
loop keeps nested lists, and with_items flattens one level:
  digest: fefc2fd7263d
  succeeded: true
  tasks:
    web1:
      - debug ok | item [1, 2] | item 3
      - debug ok | item 1 | item [2] | item 3
      - debug ok | item north
  registered: {}
  files: {}
with_dict:
  digest: 4afe3d928e58
  succeeded: true
  tasks:
    web1:
      - debug ok | b=1 | a=2
  registered:
    web1:
      r:
        results:
          - msg: b=1
            failed: false
            changed: false
            item:
              key: b
              value: 1
            ansible_loop_var: item
          - msg: a=2
            failed: false
            changed: false
            item:
              key: a
              value: 2
            ansible_loop_var: item
        skipped: false
        msg: All items completed
        changed: false
  files: {}
loop_control names the variables:
  digest: 03cae91bd9be
  succeeded: true
  tasks:
    web1:
      - debug ok | 0 web1 | 1 web2
  registered:
    web1:
      r:
        results:
          - msg: 0 web1
            failed: false
            changed: false
            host: web1
            ansible_loop_var: host
            at: 0
            ansible_index_var: at
          - msg: 1 web2
            failed: false
            changed: false
            host: web2
            ansible_loop_var: host
            at: 1
            ansible_index_var: at
        skipped: false
        msg: All items completed
        changed: false
  files: {}
loop_control extended:
  digest: 8df359a51390
  succeeded: true
  tasks:
    web1:
      - debug ok | 1/2 True False 2 b | 2/2 False True 1 -
  registered: {}
  files: {}
loop needs a list:
  digest: 86db3e4b583e
  succeeded: true
  tasks:
    web1:
      - debug ignored
      - debug ignored
  registered: {}
  files: {}
a false condition guards an undefined loop:
  digest: a7db2faa0f6e
  succeeded: true
  tasks:
    web1:
      - debug skipped
  registered: {}
  files: {}
set_fact gathers in a loop:
  digest: ba070f3fbb6f
  succeeded: true
  tasks:
    web1:
      - set_fact ok
      - "debug ok | [\n  2,\n  4,\n  6\n]"
  registered: {}
  files: {}
loop edits one file many times:
  digest: 1b84ea748583
  succeeded: true
  tasks:
    web1:
      - lineinfile changed
  registered: {}
  files:
    web1:
      f: "-rw-r--r-- root:root | a=1\nb=2\nc=3\n"
loop with changed_when and until:
  digest: f93632dff1e5
  succeeded: true
  tasks:
    web1:
      - command changed
  registered:
    web1:
      r:
        results:
          - changed: false
            stdout: a
            stderr: ""
            rc: 0
            cmd:
              - echo
              - a
            msg: ""
            stdout_lines:
              - a
            stderr_lines: []
            failed: false
            attempts: 1
            item: a
            ansible_loop_var: item
          - changed: true
            stdout: b
            stderr: ""
            rc: 0
            cmd:
              - echo
              - b
            msg: ""
            stdout_lines:
              - b
            stderr_lines: []
            failed: false
            attempts: 1
            item: b
            ansible_loop_var: item
        skipped: false
        changed: true
        msg: All items completed
  files: {}
task vars see the item:
  digest: 23a1e7a00356
  succeeded: true
  tasks:
    web1:
      - debug ok | 2 | aa
  registered: {}
  files: {}
