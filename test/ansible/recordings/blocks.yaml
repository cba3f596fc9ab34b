# From ansible-core 2.20, by `npm run record:ansible`.
rescue handles a failure:
  digest: 3afaa1b9327a
  succeeded: true
  tasks:
    web1:
      - shell failed
      - debug ok | Break 3
      - debug ok | always
      - debug ok | after
  registered: {}
  files: {}
rescue is passed over on success:
  digest: a7448024fe3d
  succeeded: true
  tasks:
    web1:
      - debug ok | fine
      - debug ok | always
  registered: {}
  files: {}
always runs before the host fails:
  digest: 3a6ce9f3b683
  succeeded: false
  tasks:
    web1:
      - copy changed
      - fail failed
      - copy changed
  registered: {}
  files:
    web1:
      f: -rw-r--r-- root:root | x
      g: -rw-r--r-- root:root | y
a failure in rescue:
  digest: 1beae7a755a5
  succeeded: false
  tasks:
    web1:
      - fail failed
      - fail failed
      - debug ok | always
  registered: {}
  files: {}
nested blocks:
  digest: a4d92d8a109d
  succeeded: true
  tasks:
    web1:
      - fail failed
      - debug ok | inner always
      - debug ok | inner
  registered: {}
  files: {}
a failure in always is rescued further out:
  digest: 27ea66a7a232
  succeeded: true
  tasks:
    web1:
      - debug ok | fine
      - fail failed
      - debug ok | rescued
  registered: {}
  files: {}
a block's condition is checked for each task:
  digest: 8ef3a95ea8c3
  succeeded: true
  tasks:
    web1:
      - set_fact ok
      - debug skipped
  registered: {}
  files: {}
a block hands down its keywords:
  digest: eede195546a0
  succeeded: true
  tasks:
    web1:
      - fail ignored
      - debug ok | block
      - debug ok | gone
  registered: {}
  files: {}
only the failed host is rescued:
  digest: 630cb1677344
  succeeded: true
  tasks:
    web1:
      - fail skipped
      - debug ok | fine
      - "debug ok | web1\nweb2"
    web2:
      - fail failed
      - debug ok | rescued
      - "debug ok | web1\nweb2"
  registered: {}
  files: {}
