# From ansible-core 2.20, by `npm run record:ansible`.
apt installs, upgrades and removes:
  digest: b11fd46db747
  succeeded: true
  tasks:
    web1:
      - apt changed
      - apt ok
      - apt ok
      - apt ok
      - apt ok
      - apt changed
      - apt ok
      - apt ignored
      - apt ignored
      - apt ignored
      - apt changed
      - apt ok
      - apt ok
      - apt changed
      - apt ok
  registered:
    web1:
      first:
        changed: true
        cache_updated: false
        failed: false
      again:
        changed: false
        cache_updated: false
        failed: false
      latest:
        changed: true
        cache_updated: false
        failed: false
  files:
    web1:
      (look): "deb demo 1.0-1 install ok installed\ndeb demo-lib 2.0-1 install ok installed\nrpm base 1.0\netc/demo.conf 644 size=1.0|\netc/apt/sources.list 644 deb [trusted=yes] http://127.0.0.1:8070/deb/repo ./|\netc/zypp/repos.d/lab.repo 644 [lab]|enabled=1|autorefresh=1|baseurl=http://127.0.0.1:8070/rpm/repo|gpgcheck=0|\netc/yum.repos.d/lab.repo 644 [lab]|enabled=1|autorefresh=1|baseurl=http://127.0.0.1:8070/rpm/repo|gpgcheck=0|\netc/apt/trusted.gpg.d/debian-archive-bookworm-automatic.asc B7C5D7D6350947F8\netc/apt/trusted.gpg.d/debian-archive-bookworm-security-automatic.asc 254CF3B5AEC0A8F0\netc/apt/trusted.gpg.d/debian-archive-bookworm-stable.asc F8D2585B8783D481\netc/apt/trusted.gpg.d/debian-archive-bullseye-automatic.asc 73A4F27B8DD47936\netc/apt/trusted.gpg.d/debian-archive-bullseye-security-automatic.asc A48449044AAD5C5D\netc/apt/trusted.gpg.d/debian-archive-bullseye-stable.asc 605C66F00D6C9793\netc/apt/trusted.gpg.d/debian-archive-trixie-automatic.asc 225629DF75B188BD\netc/apt/trusted.gpg.d/debian-archive-trixie-security-automatic.asc 9904613D4CCE68C6\netc/apt/trusted.gpg.d/debian-archive-trixie-stable.asc 762F67A0B2C39DE4\nopt/demo-lib/version\nopt/demo/version"
apt upgrades all, and cleans up:
  digest: b0f1d5c6ec33
  succeeded: true
  tasks:
    web1:
      - apt ok
      - dpkg_selections changed
      - dpkg_selections ok
      - dpkg_selections ignored
      - apt changed
      - apt ok
      - apt changed
      - apt ok
      - apt changed
      - apt ok
      - apt changed
      - apt changed
  registered:
    web1:
      released:
        changed: true
        before: hold
        after: install
        failed: false
      again:
        changed: false
        before: install
        after: install
        failed: false
  files:
    web1:
      (look): "deb demo-lib 2.0-1 install ok installed\ndeb single 1.0-1 install ok installed\ndeb tool 1.0-1 install ok installed\nrpm base 1.0\netc/apt/sources.list 644 deb [trusted=yes] http://127.0.0.1:8070/deb/repo ./|\netc/zypp/repos.d/lab.repo 644 [lab]|enabled=1|autorefresh=1|baseurl=http://127.0.0.1:8070/rpm/repo|gpgcheck=0|\netc/yum.repos.d/lab.repo 644 [lab]|enabled=1|autorefresh=1|baseurl=http://127.0.0.1:8070/rpm/repo|gpgcheck=0|\netc/apt/trusted.gpg.d/debian-archive-bookworm-automatic.asc B7C5D7D6350947F8\netc/apt/trusted.gpg.d/debian-archive-bookworm-security-automatic.asc 254CF3B5AEC0A8F0\netc/apt/trusted.gpg.d/debian-archive-bookworm-stable.asc F8D2585B8783D481\netc/apt/trusted.gpg.d/debian-archive-bullseye-automatic.asc 73A4F27B8DD47936\netc/apt/trusted.gpg.d/debian-archive-bullseye-security-automatic.asc A48449044AAD5C5D\netc/apt/trusted.gpg.d/debian-archive-bullseye-stable.asc 605C66F00D6C9793\netc/apt/trusted.gpg.d/debian-archive-trixie-automatic.asc 225629DF75B188BD\netc/apt/trusted.gpg.d/debian-archive-trixie-security-automatic.asc 9904613D4CCE68C6\netc/apt/trusted.gpg.d/debian-archive-trixie-stable.asc 762F67A0B2C39DE4\nopt/demo-lib/version\nopt/single/version\nopt/tool/version"
apt refreshes its lists:
  digest: a73121db10a7
  succeeded: true
  tasks:
    web1:
      - apt ignored
      - apt changed
      - apt ok
      - package changed
      - package ok
      - package_facts ok
      - "debug ok | [{\"arch\": \"all\", \"category\": \"misc\", \"name\": \"tool\", \"origin\": \"\", \"source\": \"apt\", \"version\": \"1.0-1\"}] ['extra', 'tool']"
  registered:
    web1:
      stale:
        changed: true
        cache_updated: true
        failed: false
      fresh:
        changed: false
        cache_updated: false
        failed: false
  files:
    web1:
      (look): "deb extra 1.0-1 install ok installed\ndeb tool 1.0-1 install ok installed\nautomatic in apt: extra\nrpm base 1.0\netc/apt/sources.list 644 deb [trusted=yes] http://127.0.0.1:8070/deb/repo ./|\netc/zypp/repos.d/lab.repo 644 [lab]|enabled=1|autorefresh=1|baseurl=http://127.0.0.1:8070/rpm/repo|gpgcheck=0|\netc/yum.repos.d/lab.repo 644 [lab]|enabled=1|autorefresh=1|baseurl=http://127.0.0.1:8070/rpm/repo|gpgcheck=0|\netc/apt/trusted.gpg.d/debian-archive-bookworm-automatic.asc B7C5D7D6350947F8\netc/apt/trusted.gpg.d/debian-archive-bookworm-security-automatic.asc 254CF3B5AEC0A8F0\netc/apt/trusted.gpg.d/debian-archive-bookworm-stable.asc F8D2585B8783D481\netc/apt/trusted.gpg.d/debian-archive-bullseye-automatic.asc 73A4F27B8DD47936\netc/apt/trusted.gpg.d/debian-archive-bullseye-security-automatic.asc A48449044AAD5C5D\netc/apt/trusted.gpg.d/debian-archive-bullseye-stable.asc 605C66F00D6C9793\netc/apt/trusted.gpg.d/debian-archive-trixie-automatic.asc 225629DF75B188BD\netc/apt/trusted.gpg.d/debian-archive-trixie-security-automatic.asc 9904613D4CCE68C6\netc/apt/trusted.gpg.d/debian-archive-trixie-stable.asc 762F67A0B2C39DE4\nopt/extra/version\nopt/tool/version"
apt fails with its package's script:
  digest: b23ea2a55758
  succeeded: true
  tasks:
    web1:
      - apt ignored
  registered:
    web1:
      failure:
        rc: 100
        cache_updated: false
        failed: true
        changed: false
  files:
    web1:
      (look): "deb demo-lib 2.0-1 install ok installed\ndeb fails-late 1.0-1 install ok half-configured\nautomatic in apt: demo-lib\nrpm base 1.0\netc/apt/sources.list 644 deb [trusted=yes] http://127.0.0.1:8070/deb/repo ./|\netc/zypp/repos.d/lab.repo 644 [lab]|enabled=1|autorefresh=1|baseurl=http://127.0.0.1:8070/rpm/repo|gpgcheck=0|\netc/yum.repos.d/lab.repo 644 [lab]|enabled=1|autorefresh=1|baseurl=http://127.0.0.1:8070/rpm/repo|gpgcheck=0|\netc/apt/trusted.gpg.d/debian-archive-bookworm-automatic.asc B7C5D7D6350947F8\netc/apt/trusted.gpg.d/debian-archive-bookworm-security-automatic.asc 254CF3B5AEC0A8F0\netc/apt/trusted.gpg.d/debian-archive-bookworm-stable.asc F8D2585B8783D481\netc/apt/trusted.gpg.d/debian-archive-bullseye-automatic.asc 73A4F27B8DD47936\netc/apt/trusted.gpg.d/debian-archive-bullseye-security-automatic.asc A48449044AAD5C5D\netc/apt/trusted.gpg.d/debian-archive-bullseye-stable.asc 605C66F00D6C9793\netc/apt/trusted.gpg.d/debian-archive-trixie-automatic.asc 225629DF75B188BD\netc/apt/trusted.gpg.d/debian-archive-trixie-security-automatic.asc 9904613D4CCE68C6\netc/apt/trusted.gpg.d/debian-archive-trixie-stable.asc 762F67A0B2C39DE4\nopt/demo-lib/version\nopt/fails-late/version"
apt's sources and keys:
  digest: 803d581e0fed
  succeeded: true
  tasks:
    web1:
      - apt_repository changed
      - apt_repository changed
      - apt_repository ok
      - apt changed
      - apt_repository changed
      - apt_repository changed
      - apt_key changed
      - apt_key ok
      - apt_key changed
      - apt_key changed
      - apt_key changed
      - apt_key ignored
  registered:
    web1:
      gone:
        changed: true
        repo: deb  [trusted=yes] http://127.0.0.1:8070/deb/repo ./
        sources_added: []
        sources_removed:
          - /etc/apt/sources.list
        state: absent
        failed: false
      added:
        changed: true
        repo: deb [trusted=yes] http://127.0.0.1:8070/deb/repo ./
        sources_added:
          - /etc/apt/sources.list.d/127_0_0_1_8070_deb_repo.list
        sources_removed: []
        state: present
        failed: false
      again:
        changed: false
        repo: deb [trusted=yes] http://127.0.0.1:8070/deb/repo ./
        sources_added: []
        sources_removed: []
        state: present
        failed: false
      trusted:
        changed: true
        id: CB4AA94F75E19244
        short_id: "75E19244"
        fp: CB4AA94F75E19244
        key_id: CB4AA94F75E19244
        before:
          - B7C5D7D6350947F8
          - 6ED0E7B82643E131
          - 254CF3B5AEC0A8F0
          - BDE6D2B9216EC7A8
          - F8D2585B8783D481
          - 73A4F27B8DD47936
          - 0E98404D386FA1D9
          - A48449044AAD5C5D
          - 54404762BBB6E853
          - 605C66F00D6C9793
          - 225629DF75B188BD
          - 78DBA3BC47EF2265
          - 9904613D4CCE68C6
          - 8E9F831205B4BA95
          - 762F67A0B2C39DE4
        after:
          - CB4AA94F75E19244
          - 6AA320469155FDEB
          - B7C5D7D6350947F8
          - 6ED0E7B82643E131
          - 254CF3B5AEC0A8F0
          - BDE6D2B9216EC7A8
          - F8D2585B8783D481
          - 73A4F27B8DD47936
          - 0E98404D386FA1D9
          - A48449044AAD5C5D
          - 54404762BBB6E853
          - 605C66F00D6C9793
          - 225629DF75B188BD
          - 78DBA3BC47EF2265
          - 9904613D4CCE68C6
          - 8E9F831205B4BA95
          - 762F67A0B2C39DE4
        failed: false
      known:
        changed: false
        id: CB4AA94F75E19244
        short_id: "75E19244"
        fp: CB4AA94F75E19244
        key_id: CB4AA94F75E19244
        before:
          - CB4AA94F75E19244
          - 6AA320469155FDEB
          - B7C5D7D6350947F8
          - 6ED0E7B82643E131
          - 254CF3B5AEC0A8F0
          - BDE6D2B9216EC7A8
          - F8D2585B8783D481
          - 73A4F27B8DD47936
          - 0E98404D386FA1D9
          - A48449044AAD5C5D
          - 54404762BBB6E853
          - 605C66F00D6C9793
          - 225629DF75B188BD
          - 78DBA3BC47EF2265
          - 9904613D4CCE68C6
          - 8E9F831205B4BA95
          - 762F67A0B2C39DE4
        failed: false
      by_id:
        changed: true
        id: "0xEFC35B7969EF4A0E"
        short_id: 69EF4A0E
        fp: EFC35B7969EF4A0E
        key_id: EFC35B7969EF4A0E
        before:
          - CB4AA94F75E19244
          - 6AA320469155FDEB
          - B7C5D7D6350947F8
          - 6ED0E7B82643E131
          - 254CF3B5AEC0A8F0
          - BDE6D2B9216EC7A8
          - F8D2585B8783D481
          - 73A4F27B8DD47936
          - 0E98404D386FA1D9
          - A48449044AAD5C5D
          - 54404762BBB6E853
          - 605C66F00D6C9793
          - 225629DF75B188BD
          - 78DBA3BC47EF2265
          - 9904613D4CCE68C6
          - 8E9F831205B4BA95
          - 762F67A0B2C39DE4
        after:
          - CB4AA94F75E19244
          - 6AA320469155FDEB
          - EFC35B7969EF4A0E
          - B7C5D7D6350947F8
          - 6ED0E7B82643E131
          - 254CF3B5AEC0A8F0
          - BDE6D2B9216EC7A8
          - F8D2585B8783D481
          - 73A4F27B8DD47936
          - 0E98404D386FA1D9
          - A48449044AAD5C5D
          - 54404762BBB6E853
          - 605C66F00D6C9793
          - 225629DF75B188BD
          - 78DBA3BC47EF2265
          - 9904613D4CCE68C6
          - 8E9F831205B4BA95
          - 762F67A0B2C39DE4
        failed: false
      dropped:
        changed: true
        id: 6C3D328B834208CAD0F2D822CB4AA94F75E19244
        short_id: "75E19244"
        fp: CB4AA94F75E19244
        key_id: 6C3D328B834208CAD0F2D822CB4AA94F75E19244
        before:
          - CB4AA94F75E19244
          - 6AA320469155FDEB
          - EFC35B7969EF4A0E
          - B7C5D7D6350947F8
          - 6ED0E7B82643E131
          - 254CF3B5AEC0A8F0
          - BDE6D2B9216EC7A8
          - F8D2585B8783D481
          - 73A4F27B8DD47936
          - 0E98404D386FA1D9
          - A48449044AAD5C5D
          - 54404762BBB6E853
          - 605C66F00D6C9793
          - 225629DF75B188BD
          - 78DBA3BC47EF2265
          - 9904613D4CCE68C6
          - 8E9F831205B4BA95
          - 762F67A0B2C39DE4
        after:
          - EFC35B7969EF4A0E
          - B7C5D7D6350947F8
          - 6ED0E7B82643E131
          - 254CF3B5AEC0A8F0
          - BDE6D2B9216EC7A8
          - F8D2585B8783D481
          - 73A4F27B8DD47936
          - 0E98404D386FA1D9
          - A48449044AAD5C5D
          - 54404762BBB6E853
          - 605C66F00D6C9793
          - 225629DF75B188BD
          - 78DBA3BC47EF2265
          - 9904613D4CCE68C6
          - 8E9F831205B4BA95
          - 762F67A0B2C39DE4
        failed: false
  files:
    web1:
      (look): "deb extra 1.0-1 install ok installed\nrpm base 1.0\netc/apt/sources.list.d/127_0_0_1_8070_deb_repo.list 644 deb [trusted=yes] http://127.0.0.1:8070/deb/repo ./|\netc/apt/sources.list.d/named.list 600 deb-src http://127.0.0.1/a b c|\netc/apt/sources.list.d/off.list 644 deb http://127.0.0.1:8070/off ./|\netc/zypp/repos.d/lab.repo 644 [lab]|enabled=1|autorefresh=1|baseurl=http://127.0.0.1:8070/rpm/repo|gpgcheck=0|\netc/yum.repos.d/lab.repo 644 [lab]|enabled=1|autorefresh=1|baseurl=http://127.0.0.1:8070/rpm/repo|gpgcheck=0|\netc/apt/trusted.gpg EFC35B7969EF4A0E\netc/apt/trusted.gpg.d/debian-archive-bookworm-automatic.asc B7C5D7D6350947F8\netc/apt/trusted.gpg.d/debian-archive-bookworm-security-automatic.asc 254CF3B5AEC0A8F0\netc/apt/trusted.gpg.d/debian-archive-bookworm-stable.asc F8D2585B8783D481\netc/apt/trusted.gpg.d/debian-archive-bullseye-automatic.asc 73A4F27B8DD47936\netc/apt/trusted.gpg.d/debian-archive-bullseye-security-automatic.asc A48449044AAD5C5D\netc/apt/trusted.gpg.d/debian-archive-bullseye-stable.asc 605C66F00D6C9793\netc/apt/trusted.gpg.d/debian-archive-trixie-automatic.asc 225629DF75B188BD\netc/apt/trusted.gpg.d/debian-archive-trixie-security-automatic.asc 9904613D4CCE68C6\netc/apt/trusted.gpg.d/debian-archive-trixie-stable.asc 762F67A0B2C39DE4\netc/apt/keyrings/other.gpg EFC35B7969EF4A0E\nopt/extra/version"
zypper installs, upgrades and removes:
  digest: 1e91334ff037
  succeeded: true
  tasks:
    web1:
      - zypper changed
      - zypper ok
      - zypper ok
      - zypper changed
      - zypper ok
      - zypper changed
      - zypper changed
      - zypper changed
      - zypper changed
      - zypper ignored
      - zypper changed
      - zypper ok
      - package changed
      - package_facts ok
      - 'debug ok | [{"arch": "noarch", "epoch": "None", "name": "single", "release": "1", "source": "rpm", "version": "1.0"}]'
  registered:
    web1:
      first:
        name:
          - demo=1.0
          - gadget
        state: present
        update_cache: false
        rc: 0
        changed: true
        failed: false
      again:
        name:
          - demo
        state: present
        update_cache: false
        rc: 0
        changed: false
        failed: false
      latest:
        name:
          - demo>=0.8
        state: latest
        update_cache: true
        rc: 0
        changed: true
        failed: false
      newest:
        name:
          - demo
        state: latest
        update_cache: true
        rc: 0
        changed: false
        failed: false
      missing:
        rc: 104
        failed: true
        changed: false
  files:
    web1:
      (look): "rpm base 1.0\nrpm core 1.0\nrpm core 2.0\nrpm demo-lib 2.0\nrpm single 1.0\nrpm successor 1.0\nautomatic in zypper: demo-lib\nautomatic in zypper: successor\netc/apt/sources.list 644 deb [trusted=yes] http://127.0.0.1:8070/deb/repo ./|\netc/zypp/repos.d/lab.repo 644 [lab]|enabled=1|autorefresh=1|baseurl=http://127.0.0.1:8070/rpm/repo|gpgcheck=0|\netc/yum.repos.d/lab.repo 644 [lab]|enabled=1|autorefresh=1|baseurl=http://127.0.0.1:8070/rpm/repo|gpgcheck=0|\netc/apt/trusted.gpg.d/debian-archive-bookworm-automatic.asc B7C5D7D6350947F8\netc/apt/trusted.gpg.d/debian-archive-bookworm-security-automatic.asc 254CF3B5AEC0A8F0\netc/apt/trusted.gpg.d/debian-archive-bookworm-stable.asc F8D2585B8783D481\netc/apt/trusted.gpg.d/debian-archive-bullseye-automatic.asc 73A4F27B8DD47936\netc/apt/trusted.gpg.d/debian-archive-bullseye-security-automatic.asc A48449044AAD5C5D\netc/apt/trusted.gpg.d/debian-archive-bullseye-stable.asc 605C66F00D6C9793\netc/apt/trusted.gpg.d/debian-archive-trixie-automatic.asc 225629DF75B188BD\netc/apt/trusted.gpg.d/debian-archive-trixie-security-automatic.asc 9904613D4CCE68C6\netc/apt/trusted.gpg.d/debian-archive-trixie-stable.asc 762F67A0B2C39DE4\nopt/core/1.0\nopt/core/2.0\nopt/demo-lib/2.0\nopt/single/1.0\nopt/successor/1.0"
zypper's repositories and rpm's keys:
  digest: 52bdb281f15b
  succeeded: true
  tasks:
    web1:
      - zypper_repository changed
      - zypper ignored
      - zypper_repository changed
      - zypper_repository ok
      - zypper changed
      - zypper_repository changed
      - zypper_repository changed
      - rpm_key changed
      - rpm_key ok
      - rpm_key ignored
      - rpm_key changed
      - rpm_key changed
      - rpm_key ok
  registered:
    web1:
      gone:
        changed: true
        repodata:
          url: null
          alias: lab
          name: null
          priority: null
          enabled: "1"
          gpgcheck: "1"
          autorefresh: "1"
        state: absent
        failed: false
      none_left:
        rc: 6
        failed: true
        changed: false
      added:
        changed: true
        repodata:
          url: http://127.0.0.1:8070/rpm/repo
          alias: site:a/b
          name: The site
          priority: null
          enabled: "1"
          gpgcheck: "0"
          autorefresh: "1"
        state: present
        failed: false
      again:
        changed: false
        repodata:
          url: http://127.0.0.1:8070/rpm/repo
          alias: site:a/b
          name: The site
          priority: null
          enabled: "1"
          gpgcheck: "0"
          autorefresh: "1"
        state: present
        failed: false
      trusted:
        changed: true
        failed: false
  files:
    web1:
      (look): "rpm base 1.0\nrpm extra 1.0\nrpm gpg-pubkey 69ef4a0e\netc/apt/sources.list 644 deb [trusted=yes] http://127.0.0.1:8070/deb/repo ./|\netc/zypp/repos.d/renamed.repo 644 [renamed]|enabled=0|autorefresh=0|baseurl=http://127.0.0.1:8070/rpm/repo|priority=5|gpgcheck=1|\netc/zypp/repos.d/wrong.repo 644 [wrong]|enabled=1|autorefresh=1|baseurl=http://127.0.0.1:8070/none|gpgcheck=1|\netc/yum.repos.d/lab.repo 644 [lab]|enabled=1|autorefresh=1|baseurl=http://127.0.0.1:8070/rpm/repo|gpgcheck=0|\netc/apt/trusted.gpg.d/debian-archive-bookworm-automatic.asc B7C5D7D6350947F8\netc/apt/trusted.gpg.d/debian-archive-bookworm-security-automatic.asc 254CF3B5AEC0A8F0\netc/apt/trusted.gpg.d/debian-archive-bookworm-stable.asc F8D2585B8783D481\netc/apt/trusted.gpg.d/debian-archive-bullseye-automatic.asc 73A4F27B8DD47936\netc/apt/trusted.gpg.d/debian-archive-bullseye-security-automatic.asc A48449044AAD5C5D\netc/apt/trusted.gpg.d/debian-archive-bullseye-stable.asc 605C66F00D6C9793\netc/apt/trusted.gpg.d/debian-archive-trixie-automatic.asc 225629DF75B188BD\netc/apt/trusted.gpg.d/debian-archive-trixie-security-automatic.asc 9904613D4CCE68C6\netc/apt/trusted.gpg.d/debian-archive-trixie-stable.asc 762F67A0B2C39DE4\nopt/extra/1.0"
dnf installs, upgrades and removes:
  digest: 0b29c972cc71
  succeeded: true
  tasks:
    web1:
      - dnf changed
      - dnf ok
      - dnf ok
      - dnf changed
      - dnf ok
      - dnf changed
      - dnf changed
      - dnf ok
      - dnf ignored
      - dnf ok
      - dnf changed
      - dnf ok
      - dnf ok
  registered:
    web1:
      first:
        msg: ""
        changed: true
        rc: 0
        failed: false
      again:
        msg: Nothing to do
        changed: false
        rc: 0
        failed: false
      refreshed:
        msg: Cache updated
        changed: false
        rc: 0
        failed: false
  files:
    web1:
      (look): "rpm base 1.0\nrpm core 1.0\nrpm core 2.0\nrpm tool 1.0\netc/apt/sources.list 644 deb [trusted=yes] http://127.0.0.1:8070/deb/repo ./|\netc/zypp/repos.d/lab.repo 644 [lab]|enabled=1|autorefresh=1|baseurl=http://127.0.0.1:8070/rpm/repo|gpgcheck=0|\netc/yum.repos.d/lab.repo 644 [lab]|enabled=1|autorefresh=1|baseurl=http://127.0.0.1:8070/rpm/repo|gpgcheck=0|\netc/apt/trusted.gpg.d/debian-archive-bookworm-automatic.asc B7C5D7D6350947F8\netc/apt/trusted.gpg.d/debian-archive-bookworm-security-automatic.asc 254CF3B5AEC0A8F0\netc/apt/trusted.gpg.d/debian-archive-bookworm-stable.asc F8D2585B8783D481\netc/apt/trusted.gpg.d/debian-archive-bullseye-automatic.asc 73A4F27B8DD47936\netc/apt/trusted.gpg.d/debian-archive-bullseye-security-automatic.asc A48449044AAD5C5D\netc/apt/trusted.gpg.d/debian-archive-bullseye-stable.asc 605C66F00D6C9793\netc/apt/trusted.gpg.d/debian-archive-trixie-automatic.asc 225629DF75B188BD\netc/apt/trusted.gpg.d/debian-archive-trixie-security-automatic.asc 9904613D4CCE68C6\netc/apt/trusted.gpg.d/debian-archive-trixie-stable.asc 762F67A0B2C39DE4\nopt/core/1.0\nopt/core/2.0\nopt/tool/1.0"
dnf's repositories:
  digest: 0e71d4b22b29
  succeeded: true
  tasks:
    web1:
      - yum_repository changed
      - yum_repository changed
      - yum_repository ok
      - yum_repository changed
      - yum_repository ignored
      - dnf changed
  registered:
    web1:
      gone:
        changed: true
        repo: lab
        state: absent
        failed: false
      added:
        changed: true
        repo: site
        state: present
        failed: false
  files:
    web1:
      (look): "rpm base 1.0\nrpm successor 1.0\netc/apt/sources.list 644 deb [trusted=yes] http://127.0.0.1:8070/deb/repo ./|\netc/zypp/repos.d/lab.repo 644 [lab]|enabled=1|autorefresh=1|baseurl=http://127.0.0.1:8070/rpm/repo|gpgcheck=0|\netc/yum.repos.d/site.repo 600 [site]|baseurl = http://127.0.0.1:8070/rpm/repo|\thttp://127.0.0.1:8070/rpm/repo/|exclude = a b|gpgcheck = 0|name = The site|priority = 2||[second]|enabled = 0|metalink = http://127.0.0.1/m|name = False||\netc/apt/trusted.gpg.d/debian-archive-bookworm-automatic.asc B7C5D7D6350947F8\netc/apt/trusted.gpg.d/debian-archive-bookworm-security-automatic.asc 254CF3B5AEC0A8F0\netc/apt/trusted.gpg.d/debian-archive-bookworm-stable.asc F8D2585B8783D481\netc/apt/trusted.gpg.d/debian-archive-bullseye-automatic.asc 73A4F27B8DD47936\netc/apt/trusted.gpg.d/debian-archive-bullseye-security-automatic.asc A48449044AAD5C5D\netc/apt/trusted.gpg.d/debian-archive-bullseye-stable.asc 605C66F00D6C9793\netc/apt/trusted.gpg.d/debian-archive-trixie-automatic.asc 225629DF75B188BD\netc/apt/trusted.gpg.d/debian-archive-trixie-security-automatic.asc 9904613D4CCE68C6\netc/apt/trusted.gpg.d/debian-archive-trixie-stable.asc 762F67A0B2C39DE4\nopt/successor/1.0"
