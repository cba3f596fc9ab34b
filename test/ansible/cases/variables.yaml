inventory precedence:
  hosts: all
  tasks:
    - debug: { msg: "{{ tier }} {{ rack }} {{ port | default('-') }} {{ colour | default('-') }} {{ address | default('-') }}" }
play vars beat the inventory, and vars_files beat them:
  files: { more.yaml: "shade: file\n" }
  vars: { colour: play, shade: play }
  vars_files: [more.yaml]
  tasks: [debug: { msg: "{{ colour }} {{ shade }} {{ hostvars.web1.colour }}" }]
task vars beat block and play vars:
  vars: { a: play, b: play, c: play }
  tasks:
    - vars: { b: block, c: block }
      block: [{ debug: { msg: "{{ a }} {{ b }} {{ c }}" }, vars: { c: task } }]
set_fact beats task vars and include_vars:
  files: { more.yaml: "a: included\nb: included\n" }
  tasks:
    - set_fact: { a: fact }
    - include_vars: more.yaml
    - { debug: { msg: "{{ a }} {{ b }}" }, vars: { a: task, b: task } }
include parameters beat set_fact:
  files: { show.yaml: "- debug: { msg: '{{ a }}' }\n" }
  tasks:
    - set_fact: { a: fact }
    - { include_tasks: show.yaml, vars: { a: parameter } }
    - { import_tasks: show.yaml, vars: { a: imported } }
role defaults lose and role vars win:
  files:
    roles/r/defaults/main.yaml: "region: default\na: default\n"
    roles/r/vars/main.yaml: "b: role\nc: role\n"
    roles/r/tasks/main.yaml: "- set_fact: { d: fact }\n- debug: { msg: '{{ region }} {{ a }} {{ b }} {{ c }} {{ d }}' }\n"
  vars: { b: play }
  roles: [{ role: r, c: parameter, d: parameter }]
extra vars beat all:
  flags: [-e, "a=extra n=5", -e, '{"m": 5, "l": [1]}', -e, "@more.yaml"]
  files: { more.yaml: "f: '{{ a }} file'\n" }
  vars: { a: play }
  tasks:
    - set_fact: { a: fact }
    - debug: { msg: "{{ [a, n, m, l, f] | to_json }}" }
variables are lazy:
  vars: { greeting: "{{ word }} {{ inventory_hostname }}", word: hello, broken: "{{ missing }}" }
  tasks:
    - debug: { msg: "{{ greeting }}" }
    - set_fact: { word: bye }
    - debug: { msg: "{{ greeting }} {{ broken | default('unset') }}" }
a variable that needs itself fails:
  vars: { a: "{{ b }}", b: "{{ a }}" }
  tasks: [debug: { msg: "{{ a }}" }]
facts outlive the play, and play vars do not:
  plays:
    - { hosts: web, vars: { gone: 1 }, tasks: [set_fact: { double: "{{ weight * 2 }}" }] }
    - hosts: db
      tasks: [debug: { msg: "{{ groups.web | map('extract', hostvars, 'double') | list }} {{ gone is defined }}" }]
magic variables:
  hosts: web2
  tasks:
    - debug: { msg: "{{ inventory_hostname_short }} {{ group_names }} {{ groups.site }} {{ groups.spare }} {{ groups.ungrouped }}" }
    - debug: { msg: "{{ hostvars.web1.address }} {{ hostvars.db1.group_names }} {{ ansible_check_mode }}" }
text from a host is not a template:
  given: printf '{{ 1 + 1 }}' > f
  tasks:
    - { command: cat /case/f, register: r, changed_when: false }
    - set_fact: { kept: "{{ r.stdout }}" }
    - { debug: { msg: "{{ item }}" }, loop: ["{{ kept }}"] }
YAML 1.1 scalars:
  vars: { all_of: [yes, No, on, ~, 0644, 0x1f, 1_000, 1:30, 1e3, 1.50, "1", y] }
  tasks: [debug: { msg: "{{ all_of | to_json }}" }]
facts about the system:
  gather_facts: true
  tasks:
    - debug: { msg: "{{ ansible_hostname }} {{ ansible_nodename }} {{ ansible_fqdn }} {{ ansible_system }} {{ ansible_service_mgr }} {{ ansible_os_family }}" }
    - shell: . /etc/os-release; echo $ID ${VERSION_ID%%.*} $VERSION_CODENAME $(uname -rm)
      register: r
      changed_when: false
    - assert:
        that:
          - r.stdout.split() == [ansible_distribution | lower, ansible_distribution_major_version, ansible_distribution_release, ansible_kernel, ansible_facts.architecture]
          - ansible_facts['distribution_version'].startswith(ansible_distribution_major_version)
  ignore: [r]
facts about the network and the user:
  gather_facts: true
  tasks:
    - debug: { msg: "{{ ansible_default_ipv4[item] }}" }
      loop: [address, gateway, netmask, network, prefix, interface, macaddress, mtu, type]
    - debug: { msg: "{{ ansible_all_ipv4_addresses }} {{ ansible_env.HOME }} {{ ansible_user_id }} {{ ansible_user_uid }} {{ ansible_user_dir }}" }
facts about memory, processors and time:
  gather_facts: true
  ignore: [r]
  tasks:
    - shell: awk '/MemTotal/ { print int($2 / 1024) }' /proc/meminfo; grep -c ^processor /proc/cpuinfo; date -d @{{ ansible_date_time.epoch }} '+%F %T %A %w %W %z'
      register: r
      changed_when: false
    - assert:
        that:
          - r.stdout_lines[0] | int == ansible_memtotal_mb == ansible_memory_mb.real.total
          - r.stdout_lines[1] | int == ansible_processor_vcpus
          - r.stdout_lines[2].split() == ['date', 'time', 'weekday', 'weekday_number', 'weeknumber', 'tz_offset'] | map('extract', ansible_date_time) | list
          - ansible_uptime_seconds > 0 and ansible_processor_count > 0
facts about mounts:
  given: mkdir -p /mnt/data; mountpoint -q /mnt/data || mount -t tmpfs -o size=1m,nr_inodes=100 /dev/data /mnt/data
  gather_facts: true
  tasks:
    - debug: { msg: "{{ (ansible_mounts | selectattr('mount', '==', '/mnt/data') | first)[item] }}" }
      loop: [device, fstype, size_total, size_available, block_size, block_used, inode_total, inode_used]
no facts unless gathered:
  tasks:
    - debug: { msg: "{{ ansible_hostname is defined }}" }
    - { setup: { filter: ansible_host*, gather_subset: [min] }, register: r }
    - debug: { msg: "{{ ansible_hostname }} {{ ansible_facts.hostname }}" }
facts of other hosts:
  plays:
    - { hosts: web, gather_facts: true, tasks: [] }
    - hosts: db
      tasks: [debug: { msg: "{{ groups.web | map('extract', hostvars, 'ansible_hostname') | list }} {{ hostvars.web2.ansible_facts.hostname }}" }]
