packages: [e2fsprogs]
cases:
  makes folders:
    task: { file: { path: /case/-a/b c, state: directory, owner: alice, group: ops, mode: "2750" } }
    leaves: test "$(stat -c '%a %U %G' './-a/b c')" = '2750 alice ops'
  removes a tree:
    given: mkdir -p d/e; echo x > d/e/f; ln -s e d/l; chown -R alice d/e
    task: { file: { path: /case/d, state: absent } }
    leaves: test ! -e d
  replaces a file with a link:
    given: echo x > f; echo y > g; chmod 600 g
    task: { file: { path: /case/g, src: f, state: link, force: true } }
    leaves: test "$(readlink g)" = f
    except: { second_undo: "the path changes twice, so a journal that missed both undos sees a conflict" }
  touches:
    given: touch -d @1000000000 f
    look: stat -c %Y f
    task: { file: { path: /case/f, state: touch } }
    leaves: test "$(stat -c %Y f)" -gt 1000000000
    except: { second_plan: the time has moved on }
  makes a hard link in place of a file:
    given: echo x > f; echo y > g; chmod 600 g
    look: stat -c %h f g
    task: { file: { path: /case/g, src: /case/f, state: hard, force: true, mode: "0640" } }
    leaves: test f -ef g && test "$(stat -c %a f)" = 640
    except: { second_undo: "the path changes twice, so a journal that missed both undos sees a conflict" }
  sets one flag and clears another:
    given: echo x > f; chattr +A f
    look: lsattr f
    task: { file: { path: /case/f, attributes: d, mode: "0600" } }
    leaves: test "$(lsattr f | cut -d ' ' -f 1 | tr -d 'e-')" = d
