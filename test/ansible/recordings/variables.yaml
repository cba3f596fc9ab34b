# From ansible-core 2.20, by `npm run record:ansible`.
inventory precedence:
  digest: 990a407d5f8d
  succeeded: true
  tasks:
    db1:
      - debug ok | inventory-site 1 - - -
    web1:
      - debug ok | inventory-web 1 80 host-vars web1:80
    web2:
      - debug ok | inventory-web 1 8080 group-vars web2:8080
  registered: {}
  files: {}
play vars beat the inventory, and vars_files beat them:
  digest: 66992070af01
  succeeded: true
  tasks:
    web1:
      - debug ok | play file host-vars
  registered: {}
  files: {}
task vars beat block and play vars:
  digest: 27de9b270955
  succeeded: true
  tasks:
    web1:
      - debug ok | play block task
  registered: {}
  files: {}
set_fact beats task vars and include_vars:
  digest: 5753f4933372
  succeeded: true
  tasks:
    web1:
      - set_fact ok
      - include_vars ok
      - debug ok | fact included
  registered: {}
  files: {}
include parameters beat set_fact:
  digest: 8f86253f9c1f
  succeeded: true
  tasks:
    web1:
      - set_fact ok
      - debug ok | parameter
      - debug ok | fact
  registered: {}
  files: {}
role defaults lose and role vars win:
  digest: 9cc1ecfb7fe5
  succeeded: true
  tasks:
    web1:
      - set_fact ok
      - debug ok | north default role parameter parameter
  registered: {}
  files: {}
extra vars beat all:
  digest: c8767fab86ce
  succeeded: true
  tasks:
    web1:
      - set_fact ok
      - debug ok | ["extra", "5", 5, [1], "extra file"]
  registered: {}
  files: {}
variables are lazy:
  digest: 5c218961e03f
  succeeded: true
  tasks:
    web1:
      - debug ok | hello web1
      - set_fact ok
      - debug ok | bye web1 unset
  registered: {}
  files: {}
a variable that needs itself fails:
  digest: 4c5b67126277
  succeeded: false
  tasks:
    web1:
      - debug failed
  registered: {}
  files: {}
facts outlive the play, and play vars do not:
  digest: 0e1d921325c4
  succeeded: true
  tasks:
    db1:
      - debug ok | [20, 40] False
    web1:
      - set_fact ok
    web2:
      - set_fact ok
  registered: {}
  files: {}
magic variables:
  digest: dd222307642c
  succeeded: true
  tasks:
    web2:
      - debug ok | web2 ['site', 'web'] ['web1', 'web2', 'db1'] [] []
      - debug ok | web1:80 ['db', 'site'] False
  registered: {}
  files: {}
text from a host is not a template:
  digest: c522f44291e6
  succeeded: true
  tasks:
    web1:
      - command ok
      - set_fact ok
      - debug ok | {{ 1 + 1 }}
  registered:
    web1:
      r:
        changed: false
        stdout: "{{ 1 + 1 }}"
        stderr: ""
        rc: 0
        cmd:
          - cat
          - /case/f
        msg: ""
        stdout_lines:
          - "{{ 1 + 1 }}"
        stderr_lines: []
        failed: false
  files:
    web1:
      f: -rw-r--r-- root:root | {{ 1 + 1 }}
YAML 1.1 scalars:
  digest: 0ea50f11956c
  succeeded: true
  tasks:
    web1:
      - debug ok | [true, false, true, null, 420, 31, 1000, 90, "1e3", 1.5, "1", "y"]
  registered: {}
  files: {}
facts about the system:
  digest: df84f70a2f38
  succeeded: true
  tasks:
    web1:
      - debug ok | web1 web1 web1 Linux systemd Debian
      - shell ok
      - assert ok
  registered: {}
  files: {}
facts about the network and the user:
  digest: 6a1df308f02d
  succeeded: true
  tasks:
    web1:
      - debug ok | 10.252.1.21 | 10.252.1.1 | 255.255.0.0 | 10.252.0.0 | 16 | eth0 | 02:00:0a:fc:01:15 | 1500 | ether
      - debug ok | ['10.252.1.21'] /root root 0 /root
  registered: {}
  files: {}
facts about memory, processors and time:
  digest: a3dad3c8468a
  succeeded: true
  tasks:
    web1:
      - shell ok
      - assert ok
  registered: {}
  files: {}
facts about mounts:
  digest: 08d24bf6b1f6
  succeeded: true
  tasks:
    web1:
      - debug ok | /dev/data | tmpfs | 1048576 | 1048576 | 4096 | 0 | 100 | 1
  registered: {}
  files: {}
no facts unless gathered:
  digest: 3ae3e8a9add5
  succeeded: true
  tasks:
    web1:
      - debug ok | false
      - setup ok
      - debug ok | web1 web1
  registered:
    web1:
      r:
        ansible_facts:
          ansible_hostname: web1
        failed: false
        changed: false
  files: {}
facts of other hosts:
  digest: 1b7886230871
  succeeded: true
  tasks:
    db1:
      - debug ok | ['web1', 'web2'] web2
  registered: {}
  files: {}
