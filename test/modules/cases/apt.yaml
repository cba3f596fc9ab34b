repositories: true
cases:
  upgrades a package with its dependency, and installs another:
    given: apt-get -qq install demo=1.0-1 demo-lib=1.0-1; apt-mark auto demo-lib; echo mine >>/etc/demo.conf
    task: { apt: { name: [demo, tool], state: latest } }
    returns: [r is changed, "'Setting up tool' in r.stdout"]
    leaves: grep 2.0 /opt/demo-lib/version; test -e /opt/extra; grep mine /etc/demo.conf
  removes a package that is on hold, and what it needed:
    given: apt-get -qq install demo; apt-mark hold demo
    task: { apt: { name: demo, state: absent, autoremove: true, allow_change_held_packages: true } }
    leaves: test ! -e /opt/demo-lib
  marks a dependency that is asked for by name:
    given: apt-get -qq install demo
    task: { apt: { name: demo-lib } }
    returns: [r is not changed]
    leaves: test -z "$(apt-mark showauto)"
  upgrades a package whose old version is gone:
    given: dpkg -i /srv/packages/deb/loose/orphan*
    task: { apt: { upgrade: dist } }
    leaves: grep 2.0 /opt/orphan/version
    except: { undo: no repository has the old version }
  goes back to a version that only the cache has:
    given: dpkg -i /srv/packages/deb/loose/orphan*; cp /srv/packages/deb/loose/orphan* /var/cache/apt/archives
    task: { apt: { name: orphan>=2 } }
    leaves: grep 2.0 /opt/orphan/version
