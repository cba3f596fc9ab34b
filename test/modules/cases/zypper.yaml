repositories: true
cases:
  upgrades a package with its dependency, and installs another:
    given: zypper -n install demo=1.0 demo-lib=1.0; echo demo-lib >>/var/lib/zypp/AutoInstalled
    task: { zypper: { name: [demo, tool, core], state: latest, disable_recommends: false } }
    returns: [r is changed, r.rc == 0]
    leaves: rpm -q demo-lib-2.0 extra
  removes a package whose configuration was edited, and what it needed:
    given: zypper -n install demo; echo mine >>/etc/demo.conf
    task: { zypper: { name: demo, state: absent, clean_deps: true } }
    leaves: test ! -e /opt/demo-lib; test ! -e /etc/demo.conf
  installs a version beside another, and one that replaces a package:
    given: zypper -n install core=1.0 extra
    task: { zypper: { name: [core=2.0, successor] } }
    leaves: rpm -q core-1.0 core-2.0; test ! -e /opt/extra
  upgrades a package whose old version is gone:
    given: rpm -i /srv/packages/rpm/loose/orphan*
    task: { zypper: { name: orphan, state: latest } }
    leaves: rpm -q orphan-2.0
    except: { undo: no repository has the old version }
