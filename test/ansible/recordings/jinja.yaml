# From ansible-core 2.20, by `npm run record:ansible`.
arithmetic:
  digest: 27ae66785811
  succeeded: true
  tasks:
    web1:
      - debug ok | [3.5, 3.0, -4, 2, 1180591620717411303424, 2.0, 2.0, 2.6, 3]
  registered: {}
  files: {}
conversions:
  digest: a29b14dd5bae
  succeeded: true
  tasks:
    web1:
      - debug ok | [12, 7, 3, 1.5, true, false, "5", ["a", "b"]]
  registered: {}
  files: {}
default and mandatory:
  digest: e6eeb061f424
  succeeded: true
  tasks:
    web1:
      - debug ok | a b 0 north
      - debug ignored
  registered: {}
  files: {}
one expression keeps its kind:
  digest: 5dc595140871
  succeeded: true
  tasks:
    web1:
      - debug ok | [1, "12", "[1, 2]", [1], null]
  registered: {}
  files: {}
text filters:
  digest: 9c1b88f83a6d
  succeeded: true
  tasks:
    web1:
      - "debug ok | [\n  \"a b\",\n  \"A\",\n  \"a+b\",\n  [\n    \"a\",\n    \"b\"\n  ],\n  \"n=005\",\n  \"b.c\",\n  \"/a\",\n  \"'a b'\"\n]"
      - "debug ok | a\n  b"
  registered: {}
  files: {}
text methods:
  digest: f1e357bd4122
  succeeded: true
  tasks:
    web1:
      - debug ok | [["pool", "200"], true, 8, "a-b", "POOL200", "pool", " 002  loop  ", ["a", "b:c"]]
  registered: {}
  files: {}
list filters:
  digest: 50d76d28783d
  succeeded: true
  tasks:
    web1:
      - debug ok | [[1, 1, 2, 3], [3, 1, 2], [1, 2, 1, 3], 1, 3, 7, 3, 1, 4, "3+1+2+1", [1, 2, 3]]
  registered: {}
  files: {}
set filters:
  digest: 30c8251f53e1
  succeeded: true
  tasks:
    web1:
      - debug ok | [[1, 3], [1, 2, 3], [2], [[1, "a"], [2, "b"]]]
  registered: {}
  files: {}
select and map:
  digest: 77beaefbf664
  succeeded: true
  tasks:
    web1:
      - debug ok | ['A'] 1
      - "debug ok | ['cb'] {'name': 'b', 'up': False, 'n': 9} 12"
  registered: {}
  files: {}
mappings:
  digest: 434092d04e5e
  succeeded: true
  tasks:
    web1:
      - 'debug ok | [{"x": 1, "in": {"q": 2}}, {"x": 1, "in": {"p": 1, "q": 2}}, {"x": 1, "in": {"p": 1}}, ["x", "in"], 0, {"k": 1}]'
  registered: {}
  files: {}
regular expressions:
  digest: 36ecf2c6b459
  succeeded: true
  tasks:
    web1:
      - debug ok | ["maxconn 250\ntimeout 50000ms", "250", null, [["maxconn", "250"], ["timeout", "50"]], "timeout", "a\\.b"]
  registered: {}
  files: {}
JSON, YAML and base64:
  digest: c4926bc239c7
  succeeded: true
  tasks:
    web1:
      - "debug ok | {\"b\": [1, null], \"a\": \"caf\\u00e9\"}\n{\n    \"a\": \"caf\\u00e9\",\n    \"b\": [\n        1,\n        null\n    ]\n}\na: café\nb: [1, null]\n\na: café\nb:\n- 1\n- null\n\nY2Fmw6k="
      - debug ok | True [True, 1] café
  registered: {}
  files: {}
tests:
  digest: 52a38148a3e8
  succeeded: true
  tasks:
    web1:
      - debug ok | [true, true, false, true, true, false, true, true, true, true]
  registered: {}
  files: {}
conditions and ternary:
  digest: 3e890efd5ef9
  succeeded: true
  tasks:
    web1:
      - debug ok | big b c True x1 True False
  registered: {}
  files: {}
statements:
  digest: b653b12cc0a4
  succeeded: true
  tasks:
    web1:
      - "debug ok | 1. b,\n2. a!\n{{ .Status }}\n"
  registered: {}
  files: {}
lookups:
  digest: 7fa4bd6c505d
  succeeded: true
  tasks:
    web1:
      - "debug ok | /root [] secret operator\n/play"
      - debug ignored
  registered: {}
  files: {}
a misspelt attribute fails a comparison:
  digest: b8bd89d574bf
  succeeded: false
  tasks:
    web1:
      - debug failed
  registered: {}
  files: {}
