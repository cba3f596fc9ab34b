writes content:
  ignore: &staging [src, path]
  tasks:
    - { copy: { dest: /case/f, content: "one\ntwo" }, register: r }
    - { copy: { dest: /case/f, content: "one\ntwo" }, register: again }
keeps the mode and owner of what it replaces:
  given: echo old > f; chown alice:ops f; chmod 640 f
  ignore: *staging
  tasks:
    - { copy: { dest: /case/f, content: "new\n" }, register: r }
corrects only the attributes:
  given: printf same > f
  tasks:
    - copy: { dest: /case/f, content: same, mode: "0400", owner: alice }
writes data as JSON:
  tasks:
    - copy: { dest: /case/f, content: { b: [1, true], a: "caf\u00e9" } }
    - copy: { dest: /case/empty, content: "" }
    - copy: { dest: /case/number, content: "{{ weight }}" }
copies a file into a folder:
  files: { files/a.conf: "{{ not a template }}\n" }
  ignore: *staging
  tasks:
    - { copy: { src: a.conf, dest: /case }, register: r }
    - copy: { src: a.conf, dest: /case/new/deeper/, directory_mode: "0700", mode: "0600" }
needs the folder above dest:
  tasks:
    - { copy: { dest: /case/missing/f, content: x }, ignore_errors: true }
    - { copy: { dest: /case/f, src: missing }, ignore_errors: true }
    - { copy: { dest: /case/, content: x }, ignore_errors: true }
leaves a file without force:
  given: echo old > f
  tasks:
    - copy: { dest: /case/f, content: new, force: false }
    - copy: { dest: /case/g, content: new, force: false }
validates:
  given: echo good > f
  tasks:
    - { copy: { dest: /case/f, content: bad, validate: grep -q good %s }, ignore_errors: true }
    - copy: { dest: /case/f, content: also good, validate: "grep -q 'also good' %s" }
keeps a backup:
  given: echo old > f; chmod 640 f
  tasks:
    - { copy: { dest: /case/f, content: new, backup: true }, register: r }
    - debug: { msg: "{{ r.backup_file is match('/case/f\\.\\d+\\.\\d{4}-\\d\\d-\\d\\d@[\\d:]{8}~$') }}" }
    - { command: "mv {{ r.backup_file }} /case/saved", undo: "mv /case/saved {{ r.backup_file }}" }
  ignore: *staging
copies a tree:
  files: { files/conf/a: "a\n", files/conf/sub/b: "b\n" }
  tasks:
    - copy: { src: conf, dest: /case/whole }
    - copy: { src: conf/, dest: /case/inside, mode: "0600" }
    - copy: { src: conf/, dest: /case/inside, mode: "0600" }
copies on the host:
  given: printf 'caf\351\n' > f; chmod 750 f; mkdir d
  tasks:
    - copy: { src: /case/f, dest: /case/g, remote_src: true, mode: preserve }
    - copy: { src: /case/f, dest: /case/d, remote_src: true, mode: "0644" }
follows or replaces a link as told:
  given: echo old > f; ln -s f through; ln -s f replaced
  tasks:
    - copy: { dest: /case/through, content: new, follow: true }
    - copy: { dest: /case/replaced, content: other, follow: false, mode: "0644" }
template renders variables:
  files:
    templates/pool.j2: |
      # {{ ansible_managed }}
      {% for host in groups.web %}
      server {{ host }} weight {{ hostvars[host].weight }}{{ ' backup' if loop.last else '' }}
      {% endfor %}
      {# a comment #}
      end
  ignore: *staging
  tasks:
    - { template: { src: pool.j2, dest: /case/pool, mode: "0640", group: ops }, register: r }
    - template: { src: pool.j2, dest: /case/pool }
template controls white space:
  files: { t.j2: "a\n  {% if true %}\n  b\n  {% endif %}\nc {{- ' d' }}\n\n" }
  tasks:
    - template: { src: t.j2, dest: /case/default }
    - template: { src: t.j2, dest: /case/stripped, lstrip_blocks: true }
    - template: { src: t.j2, dest: /case/untrimmed, trim_blocks: false }
template prints values as Python does:
  files: { t.j2: "{{ [1, 'a', true] }} {{ {'k': 1.0} }} {{ true }} {{ 'a\\tb' }} {% raw %}{{ x }}{% endraw %}" }
  tasks:
    - template: { src: t.j2, dest: /case/ }
template fails on an undefined name:
  files: { t.j2: "{{ missing }}\n" }
  given: echo old > f
  tasks:
    - template: { src: t.j2, dest: /case/f }
fetch keeps the host and path:
  given: echo $(hostname) > f
  hosts: web
  tasks:
    - { fetch: { src: /case/f, dest: /case/got }, register: r }
    - fetch: { src: /case/f, dest: /case/got }
  ignore: [file]
fetch flat:
  given: echo x > f
  tasks:
    - fetch: { src: /case/f, dest: /case/named, flat: true }
    - fetch: { src: /case/f, dest: /case/in/, flat: true }
fetch of a missing file:
  tasks:
    - { fetch: { src: /case/f, dest: /case/got }, ignore_errors: true }
    - fetch: { src: /case/f, dest: /case/got, fail_on_missing: false }
tempfile makes private paths:
  ignore: [path, size, owner, group, uid, gid]
  tasks:
    - { tempfile: { path: /case, prefix: work., suffix: .txt }, register: f }
    - { tempfile: { path: /case, state: directory }, register: d }
    - debug: { msg: "{{ f.path is match('/case/work\\.\\w+\\.txt$') }} {{ d.path is match('/case/ansible\\.') }}" }
    - file: { path: "{{ f.path }}", state: absent }
    - file: { path: "{{ d.path }}", state: absent }
