repositories: true
cases:
  upgrades a package with its dependency, and installs another:
    given: dnf -y install demo-1.0 demo-lib-1.0; dnf mark remove demo-lib
    task: { dnf: { name: [demo, tool], state: latest } }
    returns: ["'Installed: extra-1.0-1.noarch' in r.results", "'Removed: demo-1.0-1.noarch' in r.results"]
    leaves: rpm -q demo-lib-2.0 extra
  installs a version beside another, and one that replaces a package:
    given: dnf -y install core-1.0 extra
    task: { yum: { name: [core-2.0, successor] } }
    leaves: rpm -q core-1.0 core-2.0; test ! -e /opt/extra
  upgrades a package whose old version is gone:
    given: rpm -i /srv/packages/rpm/loose/orphan*; dnf -y install extra
    task: { dnf: { name: "*", state: latest } }
    leaves: rpm -q orphan-2.0
    except: { undo: no repository has the old version }
