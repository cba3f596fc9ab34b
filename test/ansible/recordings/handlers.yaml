# From ansible-core 2.20, by `npm run record:ansible`.
run once, in their own order:
  digest: d6c9bf4806cb
  succeeded: true
  tasks:
    web1:
      - copy changed
      - debug changed | again
      - debug ok | last task
      - debug ok | first
      - debug ok | second
  registered: {}
  files:
    web1:
      f: -rw-r--r-- root:root | x
need a change:
  digest: 538549498d49
  succeeded: true
  tasks:
    web1:
      - copy ok
  registered: {}
  files:
    web1:
      f: -rw-r--r-- root:root | x
listen to a topic:
  digest: 3bf93fa32dba
  succeeded: true
  tasks:
    web1:
      - debug changed | x
      - debug ok | a
      - debug ok | b
      - debug skipped
  registered: {}
  files: {}
are flushed:
  digest: fa395b17bb1a
  succeeded: true
  tasks:
    web1:
      - debug changed | one
      - debug ok | handler
      - debug changed | two
      - debug ok | handler
  registered: {}
  files: {}
notify each other:
  digest: 3ae1b38737a6
  succeeded: true
  tasks:
    web1:
      - debug changed | x
      - debug changed | a
      - debug ok | b
  registered: {}
  files: {}
run after each section:
  digest: c80e7cbf8060
  succeeded: true
  tasks:
    web1:
      - debug changed | pre
      - debug ok | handler
      - debug changed | main
      - debug ok | handler
      - debug changed | post
      - debug ok | handler
  registered: {}
  files: {}
do not run on a failed host:
  digest: 0c27ac463e9e
  succeeded: false
  tasks:
    web1:
      - debug changed | x
      - fail failed
    web2:
      - debug changed | x
      - fail skipped
      - debug ok | handler
  registered: {}
  files: {}
run only where notified:
  digest: 0be0787fc4ae
  succeeded: true
  tasks:
    db1:
      - debug changed | 5 | 20
      - debug ok | handler
    web1:
      - debug ok | 5 | 20
    web2:
      - debug changed | 5 | 20
      - debug ok | handler
  registered: {}
  files: {}
can fail:
  digest: 0dabe4705781
  succeeded: false
  tasks:
    web1:
      - debug changed | x
      - command failed
  registered: {}
  files: {}
have templated names:
  digest: c8fcc886e476
  succeeded: true
  tasks:
    web1:
      - debug changed | x
      - debug ok | queue
  registered: {}
  files: {}
include tasks:
  digest: 84fd82fd8085
  succeeded: true
  tasks:
    web1:
      - debug changed | x
      - debug ok | one
      - debug ok | two
  registered: {}
  files: {}
run after a rescue:
  digest: 97fa27df8601
  succeeded: true
  tasks:
    web1:
      - debug changed | x
      - fail failed
      - debug ok | rescued
      - debug ok | handler
  registered: {}
  files: {}
