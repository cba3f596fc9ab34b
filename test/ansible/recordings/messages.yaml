# From ansible-core 2.20, by `npm run record:ansible`.
debug shows values of each kind:
  digest: ed7fa14de563
  succeeded: true
  tasks:
    web1:
      - debug ok | Hello world!
      - "debug ok | one\ntwo"
      - "debug ok | {\n  \"b\": 1,\n  \"a\": [\n    true,\n    null,\n    1.5\n  ]\n}"
      - debug ok | two words
  registered: {}
  files: {}
debug shows a variable:
  digest: 5ce09d198cae
  succeeded: true
  tasks:
    web1:
      - debug ok
      - debug ok
  registered:
    web1:
      r:
        site.racks:
          - 4
          - 5
        failed: false
        changed: false
      sum:
        site.racks[0] + 1: 5
        failed: false
        changed: false
  files: {}
debug of an undefined variable does not fail:
  digest: c7ef6288e974
  succeeded: true
  tasks:
    web1:
      - debug ok
      - debug ignored
  registered: {}
  files: {}
debug with verbosity is skipped:
  digest: 25cd649fbd40
  succeeded: true
  tasks:
    web1:
      - debug skipped
  registered: {}
  files: {}
assert passes:
  digest: fb88db381c9a
  succeeded: true
  tasks:
    web1:
      - assert ok
      - assert ok
  registered:
    web1:
      r:
        changed: false
        msg: All assertions passed
        failed: false
      own:
        changed: false
        msg: heavy
        failed: false
  files: {}
assert names the condition that fails:
  digest: 6d25b2c8780c
  succeeded: true
  tasks:
    web1:
      - assert ignored
      - assert ignored
      - debug ok | Assertion failed; weight is 10
  registered:
    web1:
      r:
        failed: true
        evaluated_to: false
        assertion: weight > 99
        changed: false
      own:
        failed: true
        evaluated_to: false
        assertion: false
        changed: false
  files: {}
fail stops the host:
  digest: ef465621ed3b
  succeeded: false
  tasks:
    web1:
      - fail ignored
      - debug ok | Failed as requested from task
      - fail failed
  registered: {}
  files: {}
set_fact keeps kinds:
  digest: d2f39d41537a
  succeeded: true
  tasks:
    web1:
      - set_fact ok
      - debug ok | [2, "2", [1, "a"], true, "yes"]
  registered:
    web1:
      r:
        ansible_facts:
          b: true
          l:
            - 1
            - a
          n: 2
          s: "2"
          word: yes
        failed: false
        changed: false
  files: {}
set_fact in short form:
  digest: e22f46dff154
  succeeded: true
  tasks:
    web1:
      - set_fact ok
      - debug ok | ["1", "two words", 10, "true"]
  registered: {}
  files: {}
set_fact is evaluated once:
  digest: fdef8eef5be7
  succeeded: true
  tasks:
    web1:
      - set_fact ok
      - set_fact ok
      - set_fact ok
      - debug ok | 2 1
  registered: {}
  files: {}
ping answers:
  digest: 49ba5aaf3ce2
  succeeded: true
  tasks:
    web1:
      - ping ok
      - ping ok
  registered:
    web1:
      r:
        ping: pong
        failed: false
        changed: false
      own:
        ping: here
        failed: false
        changed: false
  files: {}
pause waits:
  digest: d6431a5a4ee1
  succeeded: true
  tasks:
    web1:
      - pause ok
  registered:
    web1:
      r:
        changed: false
        rc: 0
        echo: true
        user_input: ""
        failed: false
  files: {}
include_vars loads a file:
  digest: 424fe91897ec
  succeeded: true
  tasks:
    web1:
      - include_vars ok
      - debug ok | 3 on web1
  registered: {}
  files: {}
include_vars under a name:
  digest: 5c2ff4662b5c
  succeeded: true
  tasks:
    web1:
      - include_vars ok
      - debug ok | 2 False
      - include_vars ignored
  registered:
    web1:
      r:
        ansible_included_var_files:
          - /play/limits.json
        ansible_facts:
          limits:
            soft: 1
            hard: 2
        failed: false
        changed: false
  files: {}
