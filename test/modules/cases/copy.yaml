cases:
  replaces a file through a link:
    given: printf 'a\0\377' > real; chown alice real; chmod 640 real; ln -s real f
    task: { copy: { dest: /case/f, content: new, validate: grep -q new %s, backup: true } }
    leaves: test -L f; test "$(cat real) $(stat -c '%a %U' real real.*~ | uniq)" = 'new 640 alice'
    returns: [r.backup_file is search('real')]
