arithmetic:
  tasks:
    - debug: { msg: "{{ [7 / 2, 6 / 2, -7 // 2, -7 % 3, 2 ** 70, 1 + 1.0, 2.5 | round, 2.567 | round(1), -3 | abs] | to_json }}" }
conversions:
  tasks:
    - debug: { msg: "{{ ['12' | int, 'x' | int(7), '3.9' | int, '1.5' | float, 'yes' | bool, '0' | bool, 5 | string, 'ab' | list] | to_json }}" }
default and mandatory:
  tasks:
    - debug: { msg: "{{ missing.deep | default('a') }} {{ '' | default('b', true) }} {{ 0 | d(1) }} {{ region | mandatory }}" }
    - { debug: { msg: "{{ missing | mandatory }}" }, ignore_errors: true }
one expression keeps its kind:
  vars: { n: "{{ 1 }}", text: "{{ 1 }}{{ 2 }}", listed: "{{ '[1, 2]' }}", chosen: "{% if true %}{{ [1] }}{% endif %}", nothing: "{{ none }}" }
  tasks: [debug: { msg: "{{ [n, text, listed, chosen, nothing] | to_json }}" }]
text filters:
  tasks:
    - debug: { msg: "{{ [' A b ' | trim | lower, 'a' | upper, 'a-b' | replace('-', '+'), 'a,b' | split(','), '%s=%03d' | format('n', 5), '/a/b.c' | basename, '/a/b.c' | dirname, 'a b' | quote] }}" }
    - debug: { msg: "{{ lines | indent(2) }}" }
      vars: { lines: "a\nb" }
text methods:
  vars: { line: "  pool  200 " }
  tasks:
    - debug: { msg: "{{ [line.split(), line.strip().startswith('po'), line.find('2'), '-'.join(['a', 'b']), line.replace(' ', '').upper(), line[2:6], line[::-1], 'a:b:c'.split(':', 1)] | to_json }}" }
list filters:
  vars: { l: [3, 1, 2, 1] }
  tasks:
    - debug: { msg: "{{ [l | sort, l | unique, l | reverse | list, l | min, l | max, l | sum, l | first, l | last, l | length, l | join('+'), [1, [2, [3]]] | flatten] | to_json }}" }
set filters:
  tasks:
    - debug: { msg: "{{ [[1, 2, 3] | difference([2]) | sort, [1, 2] | union([2, 3]) | sort, [1, 2] | intersect([2, 3]), [1, 2] | zip('ab') | list] | to_json }}" }
select and map:
  vars: { servers: [{ name: a, up: true, n: 3 }, { name: b, up: false, n: 9 }] }
  tasks:
    - debug: { msg: "{{ servers | selectattr('up') | map(attribute='name') | map('upper') | list }} {{ servers | rejectattr('n', 'lt', 5) | length }}" }
    - debug: { msg: "{{ ['ab', 'cb', ''] | select | reject('match', 'a') | list }} {{ servers | sort(attribute='n', reverse=true) | first }} {{ servers | sum(attribute='n') }}" }
mappings:
  vars: { a: { x: 1, in: { p: 1 } }, b: { in: { q: 2 } } }
  tasks:
    - debug: { msg: "{{ [a | combine(b), a | combine(b, recursive=true), a | dict2items | items2dict, a.keys() | list, a.get('y', 0), dict(k=1)] | to_json }}" }
regular expressions:
  vars: { text: "maxconn 250\ntimeout 50s" }
  tasks:
    - debug:
        msg: >-
          {{ [text | regex_replace('(\d+)s', '\1000ms'.replace('\1', '\g<1>')), text | regex_search('\d+'), text | regex_search('nothing'),
          text | regex_findall('(\w+) (\d+)'), text | regex_search('^time\w+', multiline=true), 'a.b' | regex_escape] | to_json }}
JSON, YAML and base64:
  vars: { data: { b: [1, null], a: "caf\u00e9" } }
  tasks:
    - debug: { msg: ["{{ data | to_json }}", "{{ data | to_nice_json }}", "{{ data | to_yaml }}", "{{ data | to_nice_yaml }}", "{{ data.a | b64encode }}"] }
    - debug: { msg: "{{ (data | to_json | from_json) == data }} {{ ('a: [yes, 1]' | from_yaml).a }} {{ 'Y2Fmw6k=' | b64decode }}" }
tests:
  tasks:
    - debug: { msg: "{{ ['1.10' is version('1.9', '>'), 'abc' is search('b'), 'abc' is match('b'), none is none, {} is mapping, 1 is string, 1.5 is number, 2 is in [1, 2], [1] is contains(1), missing is undefined] | to_json }}" }
conditions and ternary:
  tasks:
    - debug: { msg: "{{ (weight > 5) | ternary('big', 'small') }} {{ 'a' if [] else 'b' }} {{ 0 or 'c' }} {{ 1 < 2 < 3 }} {{ 'x' ~ 1 }} {{ 1 == 1.0 }} {{ '1' == 1 }}" }
statements:
  tasks:
    - debug:
        msg: |
          {% set names = {'b': 2, 'a': 1} %}
          {% for name, n in names.items() if n > 0 %}
          {{ loop.index }}. {{ name }}{% if not loop.last %},{% elif n == 1 %}!{% endif %}

          {% else %}none{% endfor %}
          {% raw %}{{ .Status }}{% endraw %}
lookups:
  files: { files/token: "secret\n" }
  tasks:
    - debug: { msg: "{{ lookup('env', 'HOME') }} [{{ lookup('env', 'UNSET') }}] {{ lookup('file', 'token') }} {{ lookup('pipe', 'hostname; pwd') }}" }
    - { debug: { msg: "{{ lookup('file', 'missing') }}" }, ignore_errors: true }
a misspelt attribute fails a comparison:
  vars: { r: { rc: 0 } }
  tasks: [{ debug: { msg: wrong }, when: r.rcc != 0 }]
