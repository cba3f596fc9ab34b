# From ansible-core 2.20, by `npm run record:ansible`.
service starts:
  digest: 22457b88cb5d
  succeeded: true
  tasks:
    web1:
      - service changed
      - service ok
      - debug ok | inactive demo.service
  registered:
    web1:
      r:
        name: demo
        changed: true
        state: started
        failed: false
  files:
    web1:
      (look): "active\ndisabled"
service stops and disables:
  digest: edd10db26190
  succeeded: true
  tasks:
    web1:
      - service changed
      - service ok
  registered:
    web1:
      r:
        name: demo
        changed: true
        enabled: false
        state: stopped
        failed: false
  files:
    web1:
      (look): "inactive\ndisabled"
service enables:
  digest: 72d4ae91f11d
  succeeded: true
  tasks:
    web1:
      - service changed
  registered: {}
  files:
    web1:
      (look): "inactive\nenabled"
service restarts and reloads:
  digest: 224272d5f2b8
  succeeded: true
  tasks:
    web1:
      - command ok
      - service changed
      - command ok
      - service changed
      - command ok
      - debug ok | True False
  registered:
    web1:
      first:
        changed: false
        stderr: ""
        rc: 0
        cmd:
          - systemctl
          - show
          - -p
          - MainPID
          - demo
        msg: ""
        stderr_lines: []
        failed: false
      r:
        name: demo
        changed: true
        state: started
        failed: false
      second:
        changed: false
        stderr: ""
        rc: 0
        cmd:
          - systemctl
          - show
          - -p
          - MainPID
          - demo
        msg: ""
        stderr_lines: []
        failed: false
      third:
        changed: false
        stderr: ""
        rc: 0
        cmd:
          - systemctl
          - show
          - -p
          - MainPID
          - demo
        msg: ""
        stderr_lines: []
        failed: false
  files:
    web1:
      (look): "active\nenabled"
a reload starts a stopped service:
  digest: db8801c3ad0f
  succeeded: true
  tasks:
    web1:
      - service changed
  registered: {}
  files:
    web1:
      (look): "active\ndisabled"
a restart follows a start:
  digest: dfd8802b06d6
  succeeded: true
  tasks:
    web1:
      - service changed
      - service changed
  registered: {}
  files:
    web1:
      (look): "active\ndisabled"
service that does not exist:
  digest: e05a5378f169
  succeeded: true
  tasks:
    web1:
      - service ignored
      - debug ok | true
  registered:
    web1:
      r:
        failed: true
        changed: false
  files: {}
systemd masks:
  digest: b5ef5af4ace7
  succeeded: true
  tasks:
    web1:
      - systemd changed
      - systemd ok
  registered: {}
  files:
    web1:
      (look): "inactive\nmasked"
systemd starts a new unit:
  digest: c1b1992d26b4
  succeeded: true
  tasks:
    web1:
      - copy changed
      - systemd ok
      - systemd changed
  registered: {}
  files:
    web1:
      (look): "active\n/etc/systemd/system/fresh.service"
systemd reads a unit:
  digest: 7cb8946a3ca9
  succeeded: true
  tasks:
    web1:
      - systemd ok
      - debug ok | active running enabled
  registered:
    web1:
      r:
        name: demo
        changed: false
        failed: false
  files: {}
service_facts lists services:
  digest: 401e4a792746
  succeeded: true
  tasks:
    web1:
      - service_facts ok
      - "debug ok | {\n  \"name\": \"demo.service\",\n  \"state\": \"running\",\n  \"status\": \"enabled\",\n  \"source\": \"systemd\"\n}"
      - service changed
      - service_facts ok
      - debug ok | stopped False
  registered: {}
  files: {}
