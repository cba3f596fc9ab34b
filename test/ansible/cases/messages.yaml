debug shows values of each kind:
  tasks:
    - debug:
    - debug: { msg: [one, two] }
    - debug: { msg: { b: 1, a: [true, null, 1.5] } }
    - debug: msg="two words"
debug shows a variable:
  ignore: [shown]
  vars: { site: { racks: [4, 5] } }
  tasks:
    - { debug: { var: site.racks }, register: r }
    - { debug: { var: "site.racks[0] + 1" }, register: sum }
debug of an undefined variable does not fail:
  ignore: [shown]
  tasks:
    - debug: { var: missing }
    - { debug: { msg: "{{ missing }}" }, ignore_errors: true }
debug with verbosity is skipped:
  tasks:
    - debug: { msg: detail, verbosity: 2 }
assert passes:
  tasks:
    - { assert: { that: [1 < 2, "'a' in 'abc'", true] }, register: r }
    - { assert: { that: weight == 10, success_msg: heavy, quiet: true }, register: own }
assert names the condition that fails:
  tasks:
    - { assert: { that: [1 < 2, weight > 99, missing] }, register: r, ignore_errors: true }
    - { assert: { that: false, fail_msg: "weight is {{ weight }}" }, register: own, ignore_errors: true }
    - debug: { msg: "{{ r.msg }}; {{ own.msg }}" }
fail stops the host:
  tasks:
    - { fail: {}, register: r, ignore_errors: true }
    - debug: { msg: "{{ r.msg }}" }
    - fail: { msg: enough }
    - debug: { msg: not reached }
set_fact keeps kinds:
  tasks:
    - set_fact: { n: "{{ 1 + 1 }}", s: "2", l: "{{ [1, 'a'] }}", b: yes, word: "yes", cacheable: false }
      register: r
    - debug: { msg: "{{ [n, s, l, b, word] | to_json }}" }
set_fact in short form:
  tasks:
    - set_fact: a=1 b="two words" c={{ weight }} d=true
    - debug: { msg: "{{ [a, b, c, d] | to_json }}" }
set_fact is evaluated once:
  tasks:
    - set_fact: { a: 1 }
    - set_fact: { b: "{{ a }}" }
    - set_fact: { a: "{{ a + 1 }}" }
    - debug: { msg: "{{ a }} {{ b }}" }
ping answers:
  tasks:
    - { ping: {}, register: r }
    - { ping: { data: here }, register: own }
pause waits:
  ignore: [stdout, stderr]
  tasks:
    - { pause: { seconds: 1 }, register: r }
include_vars loads a file:
  files: { vars/extra.yaml: "size: 3\nlabel: '{{ size }} on {{ inventory_hostname }}'\n" }
  tasks:
    - include_vars: extra.yaml
    - debug: { msg: "{{ label }}" }
include_vars under a name:
  files: { limits.json: '{"soft": 1, "hard": 2}' }
  tasks:
    - { include_vars: { file: limits.json, name: limits }, register: r }
    - debug: { msg: "{{ limits.hard }} {{ soft is defined }}" }
    - { include_vars: missing.yaml, ignore_errors: true }
