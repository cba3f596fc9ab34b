const lines = (text: TemplateStringsArray) =>
  (text.raw[0] ?? "")
    .trim()
    .split(/\n\s*/)
    .map((one) => one.replaceAll("↵", "\n"));

/** What Ansible adds around Jinja: kinds, none, newlines, backslashes and undefined values. */
export const RULES = [
  ...lines`
    {{ n }}
    {{ n }}↵
    {{ numbers }}↵↵
    {{ name }}↵
    {{ name }}↵↵
    {{ lines }}↵
    {{ n }}{{ n }}
    {{ '' }}{{ n }}
    {{ '[1, 2]' }}
    [{{ n }}]
    {{ nil }}
    a{{ nil }}b
    a{{ [nil] }}
    {{ 'a' ~ nil }}
    a{{ (1, 2) }}
    a{{ conf.items() }}
    {{ (1, 2) | string }}
    {{ conf.keys() }}
    {{ range(3) | list }}
    b{{ 'a' if false }}
    {{ 'b' ~ ('a' if false) }}
    {% if yes %}{{ numbers }}{% endif %}
    {% if yes %}↵{{ n }}↵{% endif %}↵
    {% set x = numbers %}{{ x }}
    {% set x %}{{ n }}{% endset %}{{ [x] }}
    {% for x in [1] %}{{ x }}{% endfor %}
    {% for x in numbers %}{{ x }}{% endfor %}
    {{ 'a\nb' }}
    {{ 'a\\b' }}
    {{ 'it\'s' }}
    {{ "a\"b" }}
    {% set x = 'a\nb' %}{{ x }}
    {{ [1, omit] }}
    {{ {'a': omit, 'b': 1} }}
    {{ {'a': omit, 'b': 1} | to_json }}
    a{{ omit }}b
    {{ typo | lower | default('x') }}
    {{ name | replace('n', typo) | default('x') }}
    {{ typo.a[0].b | default('x') }}
    {{ typo[1:] | default('x') }}
    {{ typo.split() | default('x') }}
    {{ (typo + 1) | default('x') }}
    {{ typo is none }}
    {{ typo | length }}
    {{ conf.get('b', typo) }}
    {{ conf.get('b', typo) is defined }}
    {{ yes | ternary(1, typo) }}
    {{ [typo, 1] | select('defined') }}
    {{ [typo] }}
    {{ [] | first | default('x') }}
    {{ ['a', 'q'] | map('extract', conf) | select('defined') }}
    {{ pods | map(attribute='note') | map('default', '-') }}
    {{ pods | selectattr('note', 'eq', 'slow') }}
    {{ nil | lower }}
    {{ nil | regex_replace('N', 'x') }}
    {{ n is match('7') }}
    {{ nil is search('N') }}
    {{ nil | from_yaml }}
    {{ nil | quote }}
    {{ conf | combine(nil) }}
    {{ conf | combine(conf, recursive=true, list_merge='append') }}
    {{ 'YQ' | b64decode }}
    {{ 'é' | b64encode(encoding='utf-16-le') }}
    {{ name | ansible.builtin.regex_search('\d+') }}
    {{ lookup('env', 'RUNBOOK_UNSET') }}
    {{ lookup('env', 'RUNBOOK_UNSET', default='x') }}
    {{ lookup('pipe', 'echo a', 'echo " b "') }}
    {{ lookup('pipe', 'echo {{ n }}') }}
    {{ query('pipe', 'echo a') }}
    {{ lookup('pipe', 'exit 3') }}
    {{ lookup('file', '/no/such/file', errors='ignore') }}
    #jinja2: lstrip_blocks: True↵a↵  {% if yes %}↵  b↵  {% endif %}↵c
    #jinja2:trim_blocks:False↵{% if yes %}↵b{% endif %}↵c
  `.map((source) => ["template", source]),
  ...lines`
    {{ 'a\nb' }}↵
    {% for x in words %}↵{{ x }}↵{% endfor %}↵
    {% for x in words %}{{ x }}{% endfor %}↵↵
    a = {{ nil }}↵
  `.map((source) => ["file", source]),
  ...lines`
    good.rc == 0
    good.rcc != 0
    {{ yes }}
    {{ n > 7 }}
    '{{ name }}' == name
    'a\nb' | length == 3
    {{ 'a\nb' | length == 3 }}
    name is match('ncn-\w\d+')
    name is match('ncn-\\w\\d+')
    typo is defined and typo > 1
  `.map((source) => ["condition", source]),
];
