cases:
  makes one with a password, a group and a home:
    volatile: ^/(etc/(\w+-|\.pwd\.lock)|var/log/\w+log)$
    task: { user: { name: bob, groups: [ops], password: "$6$salt$aaaaaaaaaaaaaaaaaaaaaaaaaa", home: /case/bob } }
    returns: [r.home == '/case/bob']
    leaves: |
      test "$(id -Gn bob)" = "bob ops" && test "$(stat -c %U bob/.profile)" = bob
      grep -q '^bob:.6.salt.a' /etc/shadow
  removes one with its home:
    slow: true
    given: useradd -m -d /case/carol -G ops -p '$6$salt$aaaaaaaaaaaaaaaaaaaaaaaaaa' -e 30000 carol; echo notes >carol/notes
    volatile: ^/(etc/(\w+-|\.pwd\.lock)|var/log/\w+log)$
    task: { user: { name: carol, state: absent, remove: true } }
    leaves: test ! -e carol && ! grep -q carol /etc/passwd /etc/group
    finally: userdel carol
  changes one:
    slow: true
    given: useradd -m -d /case/dave dave; touch dave/shared; chown dave:ops dave/shared
    volatile: ^/(etc/(\w+-|\.pwd\.lock)|var/log/\w+log)$
    task: { user: { name: dave, group: ops, shell: /bin/dash, password: "*", password_expire_max: 9 } }
    leaves: |
      test "$(id -gn dave)" = ops && grep -q '^dave:\*:[0-9]*:0:9:' /etc/shadow
    finally: userdel dave
