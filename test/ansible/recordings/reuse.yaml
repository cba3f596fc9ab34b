# From ansible-core 2.20, by `npm run record:ansible`.
import_tasks hands its condition down:
  digest: 7924e8054fd2
  succeeded: true
  tasks:
    web1:
      - set_fact ok
      - debug skipped
      - set_fact ok
      - debug ok | given -
  registered: {}
  files: {}
include_tasks checks its condition once:
  digest: 5f8d0f55f35b
  succeeded: true
  tasks:
    web1:
      - set_fact ok
      - debug ok | none -
  registered: {}
  files: {}
include_tasks in a loop:
  digest: 7752885c3137
  succeeded: true
  tasks:
    web1:
      - set_fact ok
      - debug ok | A a
      - set_fact ok
      - debug ok | C c
  registered: {}
  files: {}
include_tasks by a name for each host:
  digest: 244404cf67bc
  succeeded: true
  tasks:
    db1:
      - debug ok | db
      - debug ok | after
    web1:
      - debug ok | web
      - debug ok | after
    web2:
      - debug ok | web
      - debug ok | after
  registered: {}
  files: {}
nested includes and loops:
  digest: 1dd471b6ff5d
  succeeded: true
  tasks:
    web1:
      - debug ok | a1
      - debug ok | a2
      - debug ok | b1
      - debug ok | b2
  registered: {}
  files: {}
a file includes itself:
  digest: 76cedc6ea052
  succeeded: true
  tasks:
    web1:
      - set_fact ok
      - set_fact ok
      - set_fact ok
      - debug ok | 3
      - debug ok | 3
      - debug ok | 3
  registered: {}
  files: {}
tags reach imports but not includes:
  digest: 2fa0a886cb2f
  succeeded: true
  tasks:
    web1:
      - set_fact ok
      - debug ok | imported -
      - set_fact ok
      - debug ok | applied -
  registered: {}
  files: {}
a failure in an include is rescued:
  digest: 7fb190913e11
  succeeded: true
  tasks:
    web1:
      - fail failed
      - debug ok | rescued
  registered: {}
  files: {}
a role has files, templates and handlers:
  digest: b9f944d31f86
  succeeded: true
  tasks:
    web1:
      - debug ok | pre
      - copy changed
      - template changed
      - debug ok | /play/roles/queue queue
      - debug ok | task 5
      - debug ok | reloaded
  registered: {}
  files:
    web1:
      conf: "-rw-r--r-- root:root | pool 5\n"
      motd: "-rw-r--r-- root:root | hello\n"
a role runs once for the same parameters:
  digest: 7f7bc1a4f68a
  succeeded: true
  tasks:
    web1:
      - debug ok | default role-vars
      - debug ok | parameter role-vars
  registered: {}
  files: {}
a role with a condition and tags:
  digest: 732eb6c3a209
  succeeded: true
  tasks:
    web1:
      - debug skipped
      - debug ok | c role-vars
  registered: {}
  files: {}
a role's dependencies run first:
  digest: a746b12ff337
  succeeded: true
  tasks:
    web1:
      - debug ok | base 1
      - debug ok | a
      - debug ok | b
  registered: {}
  files: {}
import_role shares its variables:
  digest: 01d36edba08d
  succeeded: true
  tasks:
    web1:
      - debug ok | default role-vars
      - debug ok | default role-vars
  registered: {}
  files: {}
include_role keeps its variables:
  digest: 1869343f0a97
  succeeded: true
  tasks:
    web1:
      - debug ok | default role-vars
      - debug ok | False False
  registered: {}
  files: {}
include_role with tasks_from, in a loop:
  digest: d99c54244d0e
  succeeded: true
  tasks:
    web1:
      - debug ok | other a
      - debug ok | other b
  registered: {}
  files: {}
an included role brings its handlers:
  digest: 57917fd9092c
  succeeded: true
  tasks:
    web1:
      - debug changed | task
      - debug ok | after
      - debug ok | handler
  registered: {}
  files: {}
