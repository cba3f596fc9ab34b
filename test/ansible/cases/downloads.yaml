get_url writes, names and keeps files:
  given: |
    rm -rf /srv/www; mkdir -p /srv/www; echo new >/srv/www/a.txt; touch -d 2020-01-01 /srv/www/a.txt
    (cd /srv/www; echo "$(sha1sum </dev/null | cut -c-40)  other"; sha1sum ./a.txt) >/srv/www/SUMS
    for f in fresh stale forced wrong; do echo old >$f; done; touch -d 2019-01-01 stale; chown alice stale; chmod 640 stale
    echo new >right; mkdir d
  vars:
    at: http://127.0.0.1:8080
    sum: 7aa7a5359173d05b63cfd682e3c38487f3cb4f7f1d60659fe59fab1505977d4c
  ignore: [src]
  tasks:
    - get_url: { url: "{{ at }}/files/a.txt", dest: /case/made, mode: "0750", owner: alice, group: ops }
      register: made
    - get_url: { url: "{{ at }}/files/a.txt", dest: /case/fresh, mode: "0600" }
      register: fresh
    - get_url: { url: "{{ at }}/files/a.txt", dest: /case/stale }
      register: stale
    - get_url: { url: "{{ at }}/files/a.txt", dest: /case/forced, force: true }
      register: forced
    - get_url: { url: "{{ at }}/files/a.txt", dest: /case/forced, force: true }
      register: again
    - get_url: { url: "{{ at }}/files/a.txt", dest: /case/wrong, checksum: "sha256:{{ sum | upper }}" }
      register: wrong
    - get_url: { url: "{{ at }}/none", dest: /case/right, checksum: "sha256:{{ sum }}", mode: "0600" }
      register: right
    - get_url: { url: "{{ at }}/files/a.txt", dest: /case/d/, checksum: "sha1:{{ at }}/files/SUMS" }
      register: listed
    - get_url: { url: "{{ at }}/{{ item }}", dest: /case/d }
      loop: [named, moved, encoded]
      register: named
    - get_url: { url: "{{ at }}/private", dest: /case/private, username: alice, password: 'open "sesame"' }
    - get_url: { url: "file:///srv/www/a.txt", dest: /case/local, checksum: "" }
      register: local

get_url fails and leaves the old file:
  slow: true
  given: rm -rf /srv/www; mkdir -p /srv/www; echo new >/srv/www/a.txt; echo old >f
  ignore: [src]
  vars: { at: "http://127.0.0.1:8080" }
  tasks:
    - get_url: { url: "{{ at }}/none", dest: /case/f, force: true }
      register: missing
      ignore_errors: true
    - get_url: { url: "{{ at }}/cut/a.txt", dest: /case/f, force: true }
      ignore_errors: true
    - get_url: { url: "{{ at }}/files/a.txt", dest: /case/f, checksum: "md5:00000000000000000000000000000000" }
      ignore_errors: true
    - get_url: { url: "{{ at }}/private", dest: /case/g }
      ignore_errors: true
    - get_url: { url: "http://127.0.0.1:9/", dest: /case/g }
      ignore_errors: true
    - get_url: { url: "{{ at }}/files/a.txt", dest: /case/none/g }
      ignore_errors: true

unarchive adds, replaces and sets attributes:
  given: &archives |
    rm -rf /tmp/a; mkdir -p /tmp/a/top/sub/deep /tmp/a/top/empty; (cd /tmp/a
    echo one >top/one; echo run >top/sub/run; echo 'é' >"top/sub/deep/-a b é"; : >top/none; ln -s sub/run top/link
    ln top/one top/twin; chmod 4755 top/sub/run; chmod 750 top/sub; chown alice:ops top/one; chown 4000:4000 top/none
    tar --sort=name -czf a.tgz top; tar --sort=name -cjf a.tbz top; tar --sort=name -cJf a.txz top; tar --sort=name --zstd -cf a.tzst top
    tar --sort=name -cf dot.tar -C top .; tar -cf bare.tar top/sub/deep/*; find top | sort | zip -qy a.zip -@)
    mkdir -p old/top/sub 1 2 3 4 5 6; echo old >old/top/one; echo mine >old/top/mine; ln -s mine old/top/none; echo x >old/top/link
  ignore: [extract_results, size]
  look: stat -c '%n %h' /case/*/top/twin 2>/dev/null
  tasks:
    - unarchive: { src: /tmp/a/a.tgz, dest: /case/old, remote_src: true, list_files: true }
      register: first
    - unarchive: { src: /tmp/a/a.tgz, dest: /case/old/, copy: false }
      register: again
    - unarchive: { src: /tmp/a/a.tbz, dest: /case/1, remote_src: true, owner: alice, exclude: [top/empty/, "*/deep"] }
      register: owned
    - unarchive: { src: /tmp/a/a.txz, dest: /case/2, remote_src: true, mode: "0700", extra_opts: [--strip-components=1], list_files: true }
      register: stripped
    - unarchive: { src: /tmp/a/a.tzst, dest: /case/3, remote_src: true, include: [top/sub], extra_opts: [--no-same-owner, --transform, s/^top/pot/] }
    - unarchive: { src: /tmp/a/dot.tar, dest: /case/4, remote_src: true, group: ops, mode: go-rx }
      register: dotted
    - unarchive: { src: /tmp/a/bare.tar, dest: /case/5, remote_src: true, owner: alice }
    - unarchive: { src: /tmp/a/a.tgz, dest: /case/6, remote_src: true, creates: /case/old/top/one }
      register: skipped

unarchive of a zip file, as another user, and of newer files:
  slow: true
  given: *archives
  ignore: [extract_results, size]
  tasks:
    - unarchive: { src: /tmp/a/a.zip, dest: /case/1, remote_src: true }
    - unarchive: { src: /tmp/a/a.zip, dest: /case/2, remote_src: true, exclude: ["top/sub/*", nothing], owner: alice, mode: "0750", list_files: true }
      register: zip
    - file: { path: /case/3, owner: alice, group: ops, mode: "2755" }
    - unarchive: { src: /tmp/a/a.tgz, dest: /case/3, remote_src: true }
      become: true
      become_user: alice
    - unarchive: { src: /tmp/a/a.tgz, dest: /case/old, remote_src: true, keep_newer: true, exclude: [twin, link, none] }

unarchive of the playbook's file and of an address:
  given: |
    rm -rf /srv/www; mkdir -p /srv/www a b; echo served >/srv/www/page; tar -czf /srv/www/a.tar.gz -C /srv/www page
    head -c 60 /srv/www/a.tar.gz >/srv/www/cut.tgz
  files: { files/app/app.conf: "POOL=1\n" }
  ignore: [extract_results, size, src]
  tasks:
    - command: tar -czf /play/files/app.tgz -C /play/files app
      delegate_to: localhost
      changed_when: false
    - unarchive: src=app.tgz dest=/case/a mode=0600
      register: sent
    - unarchive: { src: "http://127.0.0.1:8080/files/a.tar.gz", dest: /case/b, remote_src: true }
      register: fetched
    - unarchive: { src: /srv/www/cut.tgz, dest: /case/b, remote_src: true }
      ignore_errors: true
    - unarchive: { src: /srv/www/a.tar.gz, dest: /case/none, remote_src: true }
      ignore_errors: true
