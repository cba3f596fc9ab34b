service starts:
  given: &stopped systemctl -q unmask demo; systemctl -q disable --now demo; systemctl reset-failed
  look: &state systemctl is-active demo || :; systemctl is-enabled demo
  ignore: &properties [status]
  tasks:
    - { service: { name: demo, state: started }, register: r }
    - service: { name: demo.service, state: started }
    - debug: { msg: "{{ r.status.ActiveState }} {{ r.status.Id }}" }
service stops and disables:
  given: &running systemctl -q unmask demo; systemctl reset-failed; systemctl -q enable --now demo
  look: *state
  ignore: *properties
  tasks:
    - { service: { name: demo, state: stopped, enabled: false }, register: r }
    - service: { name: demo, state: stopped, enabled: no }
service enables:
  given: *stopped
  look: *state
  tasks:
    - service: name=demo enabled=yes
service restarts and reloads:
  given: *running
  look: *state
  ignore: [status, stdout, stdout_lines]
  tasks:
    - { command: systemctl show -p MainPID demo, register: first, changed_when: false }
    - { service: { name: demo, state: reloaded }, register: r }
    - { command: systemctl show -p MainPID demo, register: second, changed_when: false }
    - service: { name: demo, state: restarted }
    - { command: systemctl show -p MainPID demo, register: third, changed_when: false }
    - debug: { msg: "{{ first.stdout == second.stdout }} {{ second.stdout == third.stdout }}" }
a reload starts a stopped service:
  given: *stopped
  look: *state
  tasks:
    - service: { name: demo, state: reloaded }
a restart follows a start:
  given: *stopped
  look: *state
  tasks:
    - service: { name: demo, state: started }
    - service: { name: demo, state: restarted }
service that does not exist:
  tasks:
    - { service: { name: missing, state: started }, register: r, ignore_errors: true }
    - debug: { msg: "{{ 'Could not find the requested service' in r.msg }}" }
systemd masks:
  given: |
    printf '[Unit]\nDefaultDependencies=no\n[Service]\nExecStart=/bin/sleep infinity\n' > /usr/lib/systemd/system/vendor.service
    systemctl -q unmask vendor; systemctl start vendor
  look: systemctl is-active vendor || :; systemctl is-enabled vendor
  tasks:
    - systemd: { name: vendor, state: stopped, masked: true }
    - systemd: { name: vendor, masked: true }
systemd starts a new unit:
  given: systemctl stop fresh || :; rm -f /etc/systemd/system/fresh.service; systemctl daemon-reload
  look: systemctl is-active fresh || :; ls /etc/systemd/system/fresh.service 2>/dev/null
  tasks:
    - copy:
        dest: /etc/systemd/system/fresh.service
        content: "[Unit]\nDefaultDependencies=no\n[Service]\nExecStart=/bin/sleep infinity\n"
    - systemd: { daemon_reload: true }
    - ansible.builtin.systemd_service: { name: fresh, state: started, daemon_reload: true }
systemd reads a unit:
  given: *running
  ignore: *properties
  tasks:
    - { systemd: { name: demo }, register: r }
    - debug: { msg: "{{ r.status.ActiveState }} {{ r.status.SubState }} {{ r.status.UnitFileState }}" }
service_facts lists services:
  given: *running
  tasks:
    - service_facts:
    - debug: { msg: "{{ ansible_facts.services['demo.service'] }}" }
    - service: { name: demo, state: stopped }
    - service_facts:
    - debug: { msg: "{{ services['demo.service'].state }} {{ 'missing.service' in ansible_facts.services }}" }
