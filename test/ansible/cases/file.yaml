makes folders with their parents:
  ignore: [size]
  tasks:
    - { file: { path: /case/a/b/c, state: directory, mode: "0750", owner: alice, group: ops }, register: r }
    - file: { path: /case/a/b/c/, state: directory, mode: "0750" }
sets an unquoted octal mode:
  given: echo x > f; chmod 600 f
  tasks:
    - { file: { path: /case/f, mode: 0644 }, register: r }
    - file: path=/case/f mode=644
sets symbolic modes:
  given: touch a b c d; mkdir e; chmod 640 a b c d; chmod 700 e
  tasks:
    - file: { path: "/case/{{ item.0 }}", mode: "{{ item.1 }}" }
      loop: [[a, "u=rwx,g=rx,o="], [b, +x], [c, "g=u,o+X"], [d, "u+s,g-r+w"], [e, "a+rX,+t"]]
sets the owner by number:
  given: touch f
  tasks:
    - { file: { path: /case/f, owner: 1500, group: "1600" } }
    - { file: { path: /case/f, owner: alice, group: ops }, register: r }
    - { file: { path: /case/f, owner: nobody-here }, ignore_errors: true }
fails on a missing file:
  tasks:
    - { file: { path: /case/missing, state: file }, ignore_errors: true }
    - { file: { path: /case/missing, mode: "0600" }, ignore_errors: true }
fails on the wrong type:
  given: touch f; mkdir d
  tasks:
    - { file: { path: /case/f, state: directory }, ignore_errors: true }
    - { file: { path: /case/d, state: file }, ignore_errors: true }
removes a file:
  given: echo keep > f; chown alice f; chmod 640 f
  tasks:
    - { file: { path: /case/f, state: absent }, register: r }
    - { file: { path: /case/f, state: absent }, register: again }
removes a tree:
  given: mkdir -p d/e; echo x > d/e/f; ln -s e d/l; chown -R alice d/e
  tasks:
    - file: { path: /case/d, state: absent }
removes a link and not its target:
  given: mkdir d; touch d/f; ln -s d l; ln -s nowhere broken
  tasks:
    - file: { path: /case/l, state: absent }
    - file: { path: /case/broken, state: absent }
touches:
  given: echo x > old
  ignore: [size]
  tasks:
    - { file: { path: /case/new, state: touch, mode: "0600" }, register: r }
    - file: { path: /case/old, state: touch }
    - file: { path: /case/old, state: touch, modification_time: preserve, access_time: preserve }
links:
  given: echo x > f; echo y > g
  ignore: [size]
  tasks:
    - { file: { src: f, dest: /case/l, state: link }, register: r }
    - file: { src: f, dest: /case/l, state: link }
    - file: { src: /case/g, dest: /case/l, state: link }
links by force:
  given: echo x > f; echo y > g
  tasks:
    - { file: { src: f, dest: /case/g, state: link }, ignore_errors: true }
    - file: { src: f, dest: /case/g, state: link, force: true }
    - { file: { src: nowhere, dest: /case/l, state: link }, ignore_errors: true }
    - file: { src: nowhere, dest: /case/l, state: link, force: true }
sets attributes through a link or on it:
  given: touch f; ln -s f l
  tasks:
    - file: { path: /case/l, mode: "0600" }
    - file: { src: f, path: /case/l, state: link, owner: alice, follow: false }
    - file: { src: f, path: /case/l, state: link, group: ops }
recurses:
  given: mkdir -p d/e; touch d/f d/e/g; chmod 700 d/e; chmod 755 d/f
  tasks:
    - file: { path: /case/d, state: directory, recurse: true, owner: alice, mode: "u=rwX,g=rX,o=" }
    - file: { path: /case/d, recurse: true, owner: alice }
takes odd names as they are:
  tasks:
    - file: { path: "/case/-r it's a \"dir\"; *", state: directory }
    - file: { path: "/case/caf\u00e9\nsecond line", state: touch }
expands variables in a path:
  ignore: [size]
  environment: { PLACE: /case }
  tasks:
    - { file: { path: $PLACE/d, state: directory }, register: r }
