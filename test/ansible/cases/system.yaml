cron jobs and variables:
  given: |
    printf '# by hand\n1 2 * * * /bin/unnamed\n' | crontab -u alice -; crontab -r 2>/dev/null || :
  look: &crontabs crontab -u alice -l 2>&1; crontab -l 2>&1
  tasks:
    - { cron: { name: trim, job: "trim 'all' > /dev/null", hour: 3, minute: "*/5" }, register: made }
    - { cron: { name: trim, job: "trim 'all' > /dev/null", hour: 3, minute: "*/5" }, register: again }
    - cron: { name: boot, user: alice, job: start, special_time: reboot }
    - cron: { name: adopted, user: alice, job: /bin/unnamed, minute: 1, hour: 2 }
    - cron: { name: boot, user: alice, job: start, special_time: daily, disabled: true }
    - cron: { name: PATH, user: alice, env: true, job: /bin }
    - { cron: { name: MAILTO, user: alice, env: true, value: ops, insertafter: PATH }, register: variables }
    - cron: { name: PATH, user: alice, env: true, state: absent }
    - { cron: { name: trim, state: absent }, register: removed }
    - { cron: { name: x, job: y, special_time: daily, hour: 1 }, ignore_errors: true }
cron files:
  slow: true
  given: |
    printf '#Ansible: old\n* * * * * root old\n' >gone; printf '# kept\n@daily root other' >kept
  tasks:
    - { cron: { name: a, job: one, user: root, cron_file: /case/new, weekday: 1-5 }, register: made }
    - cron: { name: b, job: two, user: alice, cron_file: /case/new, special_time: hourly }
    - cron: { name: a, job: three, user: root, cron_file: /case/new }
    - cron: { name: a, job: one, user: root, cron_file: /case/kept }
    - { cron: { name: old, cron_file: /case/gone, state: absent }, register: removed }
    - { cron: { name: old, cron_file: /case/gone, state: absent }, register: again }
    - { cron: { name: a, job: one, cron_file: /case/new }, ignore_errors: true }
ini files:
  given: |
    printf 'top=1\n\n[a]\n; size = 1\nname=x\nname=y\n\n# about b\n[ b ]\nflag\nkey = 1\n[c]\nid = 1\n[c]\nid = 2\n' >f
  tasks:
    - { community.general.ini_file: { path: /case/new/f, section: s, option: o, value: 1, mode: "0600" }, register: made }
    - { ini_file: { path: /case/new/f, section: s, option: o, value: 1 }, register: again }
    - { ini_file: { path: /case/f, section: a, option: size, value: 2, no_extra_spaces: true }, register: uncommented }
    - { ini_file: { path: /case/f, section: a, option: name, values: [y, z, w] }, register: several }
    - ini_file: { path: /case/f, option: top, value: 1, ignore_spaces: true }
    - ini_file: { path: /case/f, option: second, value: "" }
    - ini_file: { path: /case/f, section: b, option: bare, allow_no_value: true }
    - ini_file: { path: /case/f, section: b, option: key, value: 2, exclusive: false }
    - ini_file: { path: /case/f, section: b, option: key, value: 1, exclusive: false, state: absent }
    - ini_file: { path: /case/f, section: c, section_has_values: [{ option: id, value: 2 }], option: on, value: true }
    - ini_file: { path: /case/f, section: c, section_has_values: [{ option: id, value: 3 }], option: x, value: 1 }
    - { ini_file: { path: /case/f, section: c, state: absent }, register: removed }
    - { ini_file: { path: /case/none, section: c, state: absent }, register: nothing }
    - { ini_file: { path: /case/none, section: c, option: a, value: 1, create: false }, ignore_errors: true }
mounts:
  slow: true
  given: |
    mkdir source old; echo x >source/f; chmod 750 old; mount --bind source old
    printf '# table\n/case/source /case/old none bind 0 0\n/dev/x /case/listed ext4 defaults 0 2\n' >fstab
  look: findmnt -rno TARGET,FSTYPE,OPTIONS | grep ^/case/ | grep -v ^/case/old | cut -d, -f1-4 | sort; mountpoint /case/old
  tasks:
    - { ansible.posix.mount: { path: /case/a b/m, src: scratch, fstype: tmpfs, opts: size=1m, fstab: /case/fstab, state: mounted }, register: made }
    - { mount: { path: /case/a b/m, src: scratch, fstype: tmpfs, opts: size=1m, fstab: /case/fstab, state: mounted }, register: again }
    - mount: { path: /case/a b/m, src: scratch, fstype: tmpfs, opts: "size=2m,noexec", fstab: /case/fstab, state: mounted }
    - mount: { path: /case/a b/m, opts: nosuid, fstab: /case/fstab, state: remounted }
    - { mount: { path: /case/p, src: "nfs:/x", fstype: nfs, boot: false, passno: 2, fstab: /case/fstab, state: present }, register: listed }
    - { mount: { path: /case/listed, fstab: /case/fstab, state: absent_from_fstab }, register: unlisted }
    - mount: { path: /case/e, src: /case/source, fstype: none, opts: bind, state: ephemeral }
    - mount: { path: /case/e, state: unmounted }
    - mount: { path: /case/e, state: unmounted }
    - { mount: { path: /case/old, fstab: /case/fstab, state: absent }, register: removed }
    - { mount: { path: /case/source, src: x, fstype: nonsense, fstab: /case/fstab, state: mounted }, ignore_errors: true }
kernel modules, with a stand-in for the kernel:
  slow: true
  given: |
    printf 'helper 16384 0\ndemo_b 16384 0\n' >/opt/kernel/loaded; rm -f /etc/modprobe.d/* /etc/modules-load.d/*
    echo demo-b >/etc/modules-load.d/site.conf; echo 'options demo-b size=4' >/etc/modprobe.d/site.conf
  look: sort /opt/kernel/loaded; grep -r . /etc/modprobe.d /etc/modules-load.d | sort
  environment: { PYTHONPATH: /opt/kernel }
  tasks:
    - { community.general.modprobe: { name: demo-a, params: size=2, persistent: present }, register: loaded }
    - { modprobe: { name: demo-a, params: size=2, persistent: present }, register: again }
    - modprobe: { name: inbuilt }
    - { modprobe: { name: demo-b, state: absent, persistent: absent }, register: unloaded }
    - modprobe: { name: missing, state: absent }
    - { modprobe: { name: missing }, ignore_errors: true }
the time zone:
  slow: true
  given: ln -sfn /usr/share/zoneinfo/Etc/UTC /etc/localtime; echo Etc/UTC >/etc/timezone
  look: date +%Z; cat /etc/timezone
  tasks:
    - community.general.timezone: { name: Etc/UTC }
    - { timezone: { name: Mars/Olympus }, ignore_errors: true }
