a user is made with the host's defaults:
  given: &fresh |
    for name in bob carol daemon2 twin; do userdel -rf $name 2>/dev/null || :; done
    for name in bob carol daemon2 twin dev sys2 web; do groupdel -f $name 2>/dev/null || :; done
    groupadd -g 1700 dev; useradd -m -u 1701 -G dev,ops -p '$6$old$aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa' -d /case/carol carol
    chage -d 19000 carol
  look: &accounts |
    names='^(bob|carol|daemon2|twin|dev|sys2|web|ops):'
    grep -hE "$names" /etc/passwd /etc/group /etc/subuid | sort
    grep -E "$names" /etc/shadow | sed "s/:$(($(date +%s) / 86400)):/:today:/" | sort
    find /home/bob -printf '%p %M %u:%g\n' 2>/dev/null | sort
  tasks:
    - { user: { name: bob }, register: made }
    - { user: { name: bob }, register: again }
    - { group: { name: web }, register: web }
    - { file: { path: /case/f, state: touch, owner: bob, group: web } }
    - { getent: { database: passwd, key: bob }, register: found }
    - debug: { msg: "{{ getent_passwd.bob }} {{ ansible_facts.getent_passwd.bob[4] }}" }
a user is made with every option:
  slow: true
  given: *fresh
  look: *accounts
  ignore: [stderr, stderr_lines]
  tasks:
    - user:
        name: bob
        uid: 1800
        group: dev
        groups: [ops, "100"]
        comment: Bob O'Neil, room 4
        home: /case/bob
        shell: /bin/bash
        password: $6$new$bbbbbbbbbbbbbbbbbbbbbbbbbbbbbb
        password_lock: true
        expires: 1900000000
        password_expire_max: 90
        password_expire_account_disable: 5
        umask: "077"
      register: bob
    - { user: { name: daemon2, system: true, create_home: false }, register: daemon }
    - { user: { name: dev, home: /case/deep/er/dev, state: absent }, register: nobody }
    - { user: { name: twin, uid: 1800, non_unique: true, home: /case/deep/er/twin }, register: twin }
    - { group: { name: sys2, system: true }, register: sys }
a user is changed:
  slow: true
  given: *fresh
  look: *accounts
  tasks:
    - { user: { name: carol, password: "$6$new$bbbbbbbbbbbbbbbbbbbbbbbbbbbbbb" }, register: password }
    - user: { name: carol, password: "$6$new$bbbbbbbbbbbbbbbbbbbbbbbbbbbbbb" }
    - user: { name: carol, password: "$6$other$cccccccccccccccccccccccccccccc", update_password: on_create }
    - user: { name: carol, password_lock: true }
    - user: { name: carol, password_lock: true }
    - user: { name: carol, password_lock: false }
    - { user: { name: carol, groups: dev, append: true }, register: appended }
    - { user: { name: carol, groups: dev, shell: /bin/bash, comment: Carol }, register: changed }
    - user: { name: carol, groups: "" }
    - user: { name: carol, uid: 1750, group: dev }
    - user: { name: carol, home: /case/moved, move_home: true }
    - user: { name: carol, home: /case/second }
    - user: { name: carol, expires: 1900000000, password_expire_min: 1 }
    - user: { name: carol, expires: -1 }
    - { user: { name: carol, groups: missing }, ignore_errors: true }
    - { user: { name: bob, uid: 1750 }, ignore_errors: true }
a user is removed:
  slow: true
  given: *fresh
  look: *accounts
  ignore: [stderr, stderr_lines]
  tasks:
    - { user: { name: carol, state: absent, remove: true }, register: removed }
    - { user: { name: carol, state: absent }, register: again }
    - user: { name: bob, home: /case/bob }
    - user: { name: bob, password: "*" }
    - user: { name: bob, state: absent }
a user gets an SSH key:
  slow: true
  given: *fresh
  look: |
    for key in /home/bob/.ssh/id_rsa /home/bob/.ssh/other; do
      [ ! -e $key ] || [ "$(ssh-keygen -y -P "$([ $key = ${key%other} ] || echo open sesame)" -f $key | cut -d' ' -f2)" != "$(cut -d' ' -f2 $key.pub)" ] || echo fits
    done
    find /home/bob/.ssh -printf '%p %M %u:%g\n' 2>/dev/null | sort
  ignore: [ssh_public_key, ssh_fingerprint]
  tasks:
    - { user: { name: bob, generate_ssh_key: true }, register: first }
    - { user: { name: bob, generate_ssh_key: true }, register: second }
    - user: { name: bob, generate_ssh_key: true, ssh_key_type: ed25519, ssh_key_file: .ssh/other, ssh_key_comment: mine, ssh_key_passphrase: open sesame }
      register: other
    - debug: { msg: "{{ first.ssh_public_key == second.ssh_public_key }} {{ first.ssh_fingerprint | regex_replace('SHA256:\\\\S+', '') | regex_replace(':[^ ]+', '') }} {{ other.ssh_public_key.split() | reject('match', 'AAAA') | list }}" }
groups:
  slow: true
  given: *fresh
  look: *accounts
  tasks:
    - { group: { name: web, gid: 1900 }, register: made }
    - { group: { name: web }, register: again }
    - { group: { name: carol, gid: 1901 }, register: renumbered }
    - { group: { name: sys2, gid: 1900 }, ignore_errors: true }
    - group: { name: sys2, gid: 1900, non_unique: true }
    - { group: { name: carol, state: absent }, ignore_errors: true }
    - { group: { name: dev, state: absent }, register: removed }
    - { group: { name: dev, state: absent }, register: gone }
getent:
  tasks:
    - { getent: { database: group, key: audio }, register: group }
    - { getent: { database: services, key: ssh }, register: service }
    - { getent: { database: passwd, key: missing, fail_key: false }, register: missing }
    - { getent: { database: passwd, key: missing }, ignore_errors: true }
    - { getent: { database: nonsense }, ignore_errors: true }
    - getent: { database: services }
    - getent: { database: shadow, service: files, split: ":" }
    - debug: { msg: "{{ getent_group }} {{ getent_passwd }} {{ getent_services.domain }} {{ getent_shadow.daemon }}" }
authorized keys:
  given: |
    printf '# ours\nno-pty,from="a,b" ssh-rsa AAAAold old key\nssh-ed25519 AAAAstays stays\n' >keys
  tasks:
    - { ansible.posix.authorized_key: { user: nobody, path: /case/new/keys, key: "ssh-ed25519 AAAAone one\n# two\nssh-rsa AAAAtwo" }, register: made }
    - authorized_key: { user: nobody, path: /case/new/keys, key: ssh-ed25519 AAAAone one }
    - authorized_key: { user: nobody, path: /case/new/keys, key: ssh-rsa AAAAtwo, key_options: 'command="echo a, b",no-pty', comment: second }
    - authorized_key: { user: alice, path: /case/keys, manage_dir: false, key: 'from="a,b",no-pty ssh-rsa AAAAold old key' }
    - { authorized_key: { user: alice, path: /case/keys, manage_dir: false, key: ssh-rsa AAAAold, state: absent }, register: removed }
    - authorized_key: { user: alice, path: /case/copy/keys, key: "file:///case/keys" }
    - authorized_key: { user: alice, path: /case/keys, manage_dir: false, key: ssh-rsa AAAAonly only, exclusive: true }
    - { authorized_key: { user: alice, path: /case/keys, key: nonsense }, ignore_errors: true }
    - { authorized_key: { user: missing, key: ssh-rsa AAAAonly }, ignore_errors: true }
