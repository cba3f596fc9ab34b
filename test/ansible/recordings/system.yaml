# From ansible-core 2.20, by `npm run record:ansible`.
cron jobs and variables:
  digest: be00a993c994
  succeeded: true
  tasks:
    web1:
      - cron changed
      - cron ok
      - cron changed
      - cron changed
      - cron changed
      - cron changed
      - cron changed
      - cron changed
      - cron changed
      - cron ignored
  registered:
    web1:
      made:
        jobs:
          - trim
        envs: []
        changed: true
        failed: false
      again:
        jobs:
          - trim
        envs: []
        changed: false
        failed: false
      variables:
        jobs:
          - adopted
          - boot
        envs:
          - PATH
          - MAILTO
        changed: true
        failed: false
      removed:
        jobs: []
        envs: []
        changed: true
        failed: false
  files:
    web1:
      (look): 'MAILTO="ops"

        # by hand

        #Ansible: adopted

        1 2 * * * /bin/unnamed

        #Ansible: boot

        #@daily start'
cron files:
  digest: 03fa8a7b9827
  succeeded: true
  tasks:
    web1:
      - cron changed
      - cron changed
      - cron changed
      - cron changed
      - cron changed
      - cron ok
      - cron ignored
  registered:
    web1:
      made:
        jobs:
          - a
        envs: []
        changed: true
        cron_file: /case/new
        failed: false
      removed:
        changed: true
        cron_file: /case/gone
        state: absent
        failed: false
      again:
        jobs: []
        envs: []
        changed: false
        cron_file: /case/gone
        failed: false
  files:
    web1:
      kept: "-rw-r--r-- root:root | # kept\n@daily root other\n#Ansible: a\n* * * * * root one\n"
      new: "-rw-r--r-- root:root | #Ansible: a\n* * * * * root three\n#Ansible: b\n@hourly alice two\n"
ini files:
  digest: 21e841c99f6e
  succeeded: true
  tasks:
    web1:
      - ini_file changed
      - ini_file ok
      - ini_file changed
      - ini_file changed
      - ini_file ok
      - ini_file changed
      - ini_file changed
      - ini_file changed
      - ini_file changed
      - ini_file changed
      - ini_file changed
      - ini_file changed
      - ini_file ok
      - ini_file ignored
  registered:
    web1:
      made:
        changed: true
        msg: section and option added
        path: /case/new/f
        uid: 0
        gid: 0
        owner: root
        group: root
        mode: "0600"
        state: file
        size: 11
        failed: false
      again:
        changed: false
        msg: OK
        path: /case/new/f
        uid: 0
        gid: 0
        owner: root
        group: root
        mode: "0600"
        state: file
        size: 11
        failed: false
      uncommented:
        changed: true
        msg: option changed
        path: /case/f
        uid: 0
        gid: 0
        owner: root
        group: root
        mode: "0644"
        state: file
        size: 84
        failed: false
      several:
        changed: true
        msg: option added
        path: /case/f
        uid: 0
        gid: 0
        owner: root
        group: root
        mode: "0644"
        state: file
        size: 97
        failed: false
      removed:
        changed: true
        msg: section removed
        path: /case/f
        uid: 0
        gid: 0
        owner: root
        group: root
        mode: "0644"
        state: file
        size: 130
        failed: false
      nothing:
        changed: false
        msg: OK
        path: /case/none
        failed: false
  files:
    web1:
      f: "-rw-r--r-- root:root | top=1\nsecond = \n\n[a]\nsize=2\nname = z\nname = y\nname = w\n\n# about b\n[ b ]\nflag\nbare\nkey = 2\n[c]\nid = 2\nTrue = True\n[c]\nid = 3\nx = 1\n"
      new: drwxr-xr-x root:root
      new/f: "-rw------- root:root | \n[s]\no = 1\n"
mounts:
  digest: f4b31df6e619
  succeeded: true
  tasks:
    web1:
      - mount changed
      - mount ok
      - mount changed
      - mount changed
      - mount changed
      - mount changed
      - mount changed
      - mount changed
      - mount ok
      - mount changed
      - mount ignored
  registered:
    web1:
      made:
        changed: true
        name: /case/a b/m
        opts: size=1m
        dump: "0"
        passno: "0"
        fstab: /case/fstab
        boot: yes
        src: scratch
        fstype: tmpfs
        failed: false
      again:
        changed: false
        name: /case/a b/m
        opts: size=1m
        dump: "0"
        passno: "0"
        fstab: /case/fstab
        boot: yes
        src: scratch
        fstype: tmpfs
        failed: false
      listed:
        changed: true
        name: /case/p
        opts: defaults,noauto
        dump: "0"
        passno: "2"
        fstab: /case/fstab
        boot: no
        src: nfs:/x
        fstype: nfs
        failed: false
      unlisted:
        changed: true
        name: /case/listed
        opts: defaults
        dump: "0"
        passno: "0"
        fstab: /case/fstab
        boot: yes
        failed: false
      removed:
        changed: true
        name: /case/old
        opts: defaults
        dump: "0"
        passno: "0"
        fstab: /case/fstab
        boot: yes
        failed: false
  files:
    web1:
      (look): /case/a\x20b/m tmpfs rw,nosuid,noexec,relatime
      a b: drwxr-xr-x root:root
      a b/m: drwxrwxrwt root:root
      e: drwxr-xr-x root:root
      fstab: "-rw-r--r-- root:root | # table\nscratch /case/a\\040b/m tmpfs size=2m,noexec 0 0\nnfs:/x /case/p nfs defaults,noauto 0 2\n"
      source: drwxr-xr-x root:root
      source/f: "-rw-r--r-- root:root | x\n"
kernel modules, with a stand-in for the kernel:
  digest: 0e4369eb302d
  succeeded: true
  tasks:
    web1:
      - modprobe changed
      - modprobe ok
      - modprobe ok
      - modprobe changed
      - modprobe ok
      - modprobe ignored
  registered:
    web1:
      loaded:
        changed: true
        name: demo-a
        params: size=2
        state: present
        failed: false
      again:
        changed: false
        name: demo-a
        params: size=2
        state: present
        failed: false
      unloaded:
        changed: true
        name: demo-b
        params: ""
        state: absent
        failed: false
  files:
    web1:
      (look): "demo_a 16384 0\nhelper 16384 0\n/etc/modprobe.d/demo-a.conf:options demo-a size=2\n/etc/modprobe.d/site.conf:#options demo-b size=4\n/etc/modules-load.d/demo-a.conf:demo-a\n/etc/modules-load.d/site.conf:#demo-b"
the time zone:
  digest: 305a0d17eab8
  succeeded: true
  tasks:
    web1:
      - timezone ok
      - timezone ignored
  registered: {}
  files:
    web1:
      (look): "UTC\nEtc/UTC"
