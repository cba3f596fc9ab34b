packages: [unzip, zip]
cases:
  adds and replaces:
    given: |
      mkdir -p src/top/new d/top; echo 1 >src/top/f; echo 2 >src/top/new/g; ln -s f src/top/l; chmod 700 src/top
      tar -czf a.tgz -C src top; echo old >d/top/f; ln d/top/f twin; echo mine >d/top/mine
    task: { unarchive: { src: /case/a.tgz, dest: /case/d, remote_src: true, owner: alice } }
    leaves: test "$(cat d/top/l d/top/new/g d/top/mine twin | xargs) $(stat -c '%a %U' d/top)" = '1 2 mine old 700 alice'
    look: stat -c '%h %Y' d/top/f
  unpacks a zip file:
    slow: true
    given: mkdir -p src/top d; echo 1 >src/top/f; echo 2 >src/top/g; ln -s g src/top/l; cd src; zip -qry ../a.zip top
    task: { unarchive: { src: /case/a.zip, dest: /case/d, remote_src: true } }
    leaves: test "$(cat d/top/f d/top/l | xargs)" = '1 2'
