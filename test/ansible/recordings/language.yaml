# From ansible-core 2.20, by `npm run record:ansible`.
user and port on a play:
  digest: 92493c97fc9a
  succeeded: true
  tasks:
    web1:
      - "debug ok | [\n  \"root\",\n  \"root\",\n  \"none\",\n  \"none\",\n  \"ssh\",\n  \"web1\",\n  []\n]"
      - "debug ok | [\n  20,\n  0,\n  \"inventory\",\n  [\n    \"web1\"\n  ],\n  [],\n  \"none\"\n]"
      - command ok
  registered:
    web1:
      who:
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
  files: {}
a group that the inventory lacks is empty:
  digest: a1d4d43fc6e6
  succeeded: true
  tasks:
    web1:
      - "debug ok | web1\nweb2"
    web2:
      - "debug ok | web1\nweb2"
  registered: {}
  files: {}
prompts with no terminal:
  digest: 74866041067d
  succeeded: true
  tasks:
    web1:
      - "debug ok | seven\n5\nLOWER"
  registered: {}
  files: {}
add_host and group_by:
  digest: 9a7810a6b679
  succeeded: true
  tasks:
    alias:
      - debug ok | ['added', 'heavy', 'scales'] ['red', 'light', 'kg', '{{ raw }}']
      - copy changed
    db1:
      - debug ok | ['added', 'db', 'site'] ['none', 'none', 'none', 'none']
    web1:
      - group_by skipped
      - group_by skipped
      - add_host changed
      - add_host changed
      - debug ok | ['site', 'web'] ['web2', 'alias'] host-vars
    web2:
      - group_by changed
      - group_by ok
      - debug ok | ['heavy', 'scales', 'site', 'web'] ['web2', 'alias'] red
  registered:
    alias:
      grouped: null
      added: null
    db1:
      grouped: null
      added: null
    web1:
      grouped:
        changed: false
        skipped: true
        skip_reason: Conditional result was False
        false_condition: weight == 20
      added:
        changed: true
        add_host:
          host_name: alias
          groups:
            - heavy
            - added
          host_vars:
            ansible_host: db1
            said: "{{ raw }}"
            shade: own
        failed: false
    web2:
      grouped:
        changed: true
        add_group: heavy
        parent_groups:
          - scales
        failed: false
      added: null
  files:
    db1:
      made: -rw-r--r-- root:root | alias
delegate_facts:
  digest: 4856c134b9dd
  succeeded: true
  tasks:
    web1:
      - set_fact ok
      - setup ok
      - debug ok | none db1 Linux False
    web2:
      - setup skipped
      - debug ok | web2 db1 Linux False
  registered: {}
  files: {}
module_defaults:
  digest: 6530fd411e80
  succeeded: true
  tasks:
    web1:
      - file changed
      - file changed
      - file changed
      - file changed
      - debug ok | outer web1
  registered: {}
  files:
    web1:
      a: drwx------ root:root
      b: drwxr-x--- root:root
      c: drwxr-xr-x root:root
      d: drwxr-xr-x root:root
vars_files by host:
  digest: 07287527a1ba
  succeeded: true
  tasks:
    web1:
      - debug ok | one last not yet
      - setup ok
      - debug ok | known
    web2:
      - debug ok | other last not yet
      - setup ok
      - debug ok | known
  registered: {}
  files: {}
end_role and end_batch:
  digest: bd31bc5e1e6d
  succeeded: true
  tasks:
    web1:
      - debug ok | always
      - debug ok | short of ['short']
      - debug ok | always
      - debug ok | short of ['short']
      - debug ok | always
      - debug ok | short of ['short']
      - debug ok | after
    web2:
      - debug ok | after
      - command ok
  registered: {}
  files: {}
clear_facts:
  digest: 99fd491bf3bd
  succeeded: true
  tasks:
    web1:
      - set_fact ok
      - debug ok | Linux False
      - debug ok | Linux
  registered: {}
  files: {}
force_handlers and order:
  digest: 799f74ff3807
  succeeded: false
  tasks:
    web1:
      - "debug changed | web2\nweb1"
      - fail skipped
      - copy changed
    web2:
      - "debug changed | web2\nweb1"
      - fail failed
      - copy changed
  registered: {}
  files:
    web1:
      handled: -rw-r--r-- root:root | x
    web2:
      handled: -rw-r--r-- root:root | x
break_when:
  digest: 54a233ad7ded
  succeeded: true
  tasks:
    web1:
      - debug ok | 1 False | 2 False
      - command ok
  registered:
    web1:
      said:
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
            item: a
            ansible_loop_var: item
        skipped: false
        msg: All items completed
        changed: false
  files: {}
argument specs:
  digest: 69951deecc8c
  succeeded: true
  tasks:
    web1:
      - validate_argument_spec ok
      - debug ok | ran
      - validate_argument_spec failed
      - debug ok | stopped
      - debug ok | other
      - debug ok | ran
      - validate_argument_spec ignored
      - "debug ok | 1+ 2- 3+ 4+ 5+ 6- 7+ 8+ 9- 10+ 11+ 12- 13- 14+ 15- 16- 17- 18+ 19- 20+ 21- 22+ 23+ 24+ 25- 26- 27+ 28- 29- 30- 31- 32- 33- "
  registered: {}
  files: {}
async:
  digest: 6e1f49b419fa
  succeeded: true
  tasks:
    web1:
      - command ok
      - shell changed
      - async_status changed
      - shell changed
      - async_status ignored
      - async_status ignored
  registered:
    web1:
      waited:
        started: true
        finished: true
        stdout: waited
        stderr: ""
        stdout_lines:
          - waited
        stderr_lines: []
        changed: false
        rc: 0
        msg: ""
        failed: false
      started:
        failed: false
        started: true
        finished: false
        changed: true
      job:
        started: true
        finished: true
        stdout: out
        stderr: err
        stdout_lines:
          - out
        stderr_lines:
          - err
        changed: true
        rc: 0
        msg: ""
        failed: false
      doomed:
        failed: false
        started: true
        finished: false
        changed: true
      bad:
        started: true
        finished: true
        stdout: ""
        stderr: ""
        stdout_lines: []
        stderr_lines: []
        changed: true
        rc: 3
        failed: true
  files:
    web1:
      made: "-rw-r--r-- root:root | set /case\n"
gather_subset and fact_path:
  digest: 0980f8bd6f0f
  succeeded: true
  tasks:
    web1:
      - debug ok | 7 Linux False
  registered: {}
  files:
    web1:
      site.fact: '-rw-r--r-- root:root | {"rack": 7}

        '
