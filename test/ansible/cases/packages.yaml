# These run on a host with package managers: see test/lab/packages. `results` of dnf come in no fixed order.
# It is a Debian, so Ansible must be told which dnf it has.
apt installs, upgrades and removes:
  given: reset-packages
  look: package-state
  ignore: &apt [stdout, stdout_lines, stderr, stderr_lines, cache_update_time]
  tasks:
    - { apt: { name: [demo=1.0-1, gadget] }, register: first }
    - { apt: name=demo, register: again }
    - apt: { name: gadget }
    - apt: { name: demo>=1.0 }
    - apt: { name: "demo=1.*" }
    - { apt: { name: demo, state: latest }, register: latest }
    - apt: { name: demo, state: latest }
    - { apt: { name: demo=1.0-1 }, ignore_errors: true }
    - { apt: { name: demo>=3 }, ignore_errors: true }
    - { apt: { name: dem. }, ignore_errors: true }
    - apt: { name: demo=1.0-1, allow_downgrade: true }
    - apt: { name: demo-lib }
    - apt: { name: orphan, only_upgrade: true }
    - apt: { name: [tool, nothing], state: absent, autoremove: true }
    - apt: { name: tool, state: absent }
apt upgrades all, and cleans up:
  given: reset-packages; apt-get -qq install demo=1.0-1 demo-lib=1.0-1 tool; apt-mark hold demo-lib; dpkg -r tool
  look: package-state
  tasks:
    - apt: { upgrade: yes }
    - { dpkg_selections: { name: demo-lib, selection: install }, register: released }
    - { dpkg_selections: { name: demo-lib, selection: install }, register: again }
    - { dpkg_selections: { name: nothing, selection: hold }, ignore_errors: true }
    - apt: { name: "*", state: latest }
    - apt: { upgrade: dist }
    - apt: { autoremove: true }
    - apt: { autoremove: true }
    - apt: { deb: /srv/packages/deb/loose/single_1.0-1_all.deb }
    - apt: { deb: /srv/packages/deb/loose/single_1.0-1_all.deb }
    - apt: { name: tool, install_recommends: false }
    - apt: { name: demo, state: absent, purge: true }
apt refreshes its lists:
  given: reset-packages; rm /var/lib/apt/lists/*_*; touch -d yesterday /var/lib/apt/lists
  look: package-state
  ignore: *apt
  tasks:
    - { apt: { name: tool }, ignore_errors: true }
    - { apt: { update_cache: true, cache_valid_time: 3600 }, register: stale }
    - { apt: { update_cache: true, cache_valid_time: 3600 }, register: fresh }
    - package: { name: tool, state: present, update_cache: true }
    - package: { name: tool, state: present, update_cache: true }
    - package_facts:
    - debug: { msg: "{{ ansible_facts.packages.tool | to_json(sort_keys=true) }} {{ ansible_facts.packages | sort }}" }
apt fails with its package's script:
  given: reset-packages
  look: package-state
  ignore: *apt
  tasks:
    - { apt: { name: fails-late }, ignore_errors: true, register: failure }
apt's sources and keys:
  given: reset-packages; echo '# deb http://127.0.0.1:8070/off ./' >/etc/apt/sources.list.d/off.list
  look: package-state
  tasks:
    - { apt_repository: { repo: "deb  [trusted=yes] http://127.0.0.1:8070/deb/repo ./", state: absent }, register: gone }
    - { apt_repository: { repo: "deb [trusted=yes] http://127.0.0.1:8070/deb/repo ./" }, register: added }
    - { apt_repository: { repo: "deb [trusted=yes] http://127.0.0.1:8070/deb/repo ./" }, register: again }
    - apt: { name: extra }
    - apt_repository: { repo: "deb http://127.0.0.1:8070/off ./", update_cache: false }
    - apt_repository: { repo: "deb-src http://127.0.0.1/a b c", filename: named, mode: "0600", update_cache: false }
    - { apt_key: { url: "http://127.0.0.1:8070/site.asc" }, register: trusted }
    - { apt_key: { file: /srv/packages/site.asc }, register: known }
    - { apt_key: { id: "0xEFC35B7969EF4A0E", url: "http://127.0.0.1:8070/other.asc" }, register: by_id }
    - apt_key: { file: /srv/packages/other.asc, keyring: /etc/apt/keyrings/other.gpg }
    - { apt_key: { id: 6C3D328B834208CAD0F2D822CB4AA94F75E19244, state: absent }, register: dropped }
    - { apt_key: { url: "http://127.0.0.1:8070/none.asc" }, ignore_errors: true }
zypper installs, upgrades and removes:
  given: reset-packages
  look: package-state
  ignore: &zypper [stdout, stdout_lines, stderr, stderr_lines, cmd]
  tasks:
    - { community.general.zypper: { name: [demo=1.0, gadget] }, register: first }
    - { zypper: name=demo, register: again }
    - zypper: { name: gadget }
    - { zypper: { name: demo>=0.8, state: latest, update_cache: true }, register: latest }
    - { zypper: { name: demo, state: latest, update_cache: true }, register: newest }
    - zypper: { name: demo=1.0 }
    - zypper: { name: tool, state: latest, force: true, disable_recommends: false }
    - zypper: { name: [-tool, core=1.0] }
    - zypper: { name: "*", state: latest }
    - { zypper: { name: nothing }, ignore_errors: true, register: missing }
    - zypper: { name: [demo, nothing], state: absent, clean_deps: true }
    - zypper: { name: demo, state: absent }
    - package: { name: /srv/packages/rpm/loose/single-1.0-1.noarch.rpm, state: present, use: zypper, disable_gpg_check: true }
    - package_facts: { manager: rpm }
    - debug: { msg: "{{ ansible_facts.packages.single | to_json(sort_keys=true) }}" }
zypper's repositories and rpm's keys:
  given: reset-packages
  look: package-state
  ignore: *zypper
  tasks:
    - { zypper_repository: { name: lab, state: absent }, register: gone }
    - { zypper: { name: demo, update_cache: true }, ignore_errors: true, register: none_left }
    - zypper_repository: &site { name: "site:a/b", repo: "http://127.0.0.1:8070/rpm/repo", description: The site, disable_gpg_check: true }
      register: added
    - { zypper_repository: *site, register: again }
    - zypper: { name: extra }
    - zypper_repository: { name: renamed, repo: "http://127.0.0.1:8070/rpm/repo", priority: 5, enabled: false, autorefresh: false }
    - { zypper_repository: { name: wrong, repo: "http://127.0.0.1:8070/none" }, ignore_errors: true }
    - { rpm_key: { key: /srv/packages/site.asc }, register: trusted }
    - rpm_key: { key: "http://127.0.0.1:8070/site.asc" }
    - { rpm_key: { key: /srv/packages/other.asc, fingerprint: 6C3D328B834208CAD0F2D822CB4AA94F75E19244 }, ignore_errors: true }
    - rpm_key: { key: /srv/packages/other.asc, fingerprint: 0CB1 EDD4 8F06 557B 7236 67AC EFC3 5B79 69EF 4A0E }
    - rpm_key: { key: 75E19244, state: absent }
    - rpm_key: { key: 75E19244, state: absent }
dnf installs, upgrades and removes:
  given: reset-packages
  look: package-state
  ignore: [results]
  tasks:
    - { dnf: { use_backend: dnf4, name: [demo-1.0, gadget] }, register: first }
    - { dnf: name=demo use_backend=dnf4, register: again }
    - dnf: { use_backend: dnf4, name: [gadget, "demo >= 1.0"] }
    - dnf: { use_backend: dnf4, name: [demo, core-1.0], state: latest }
    - dnf: { use_backend: dnf4, name: demo-1.0 }
    - dnf: { use_backend: dnf4, name: demo-1.0, allow_downgrade: true }
    - dnf: { use_backend: dnf4, name: "*", state: latest, exclude: demo }
    - dnf: { use_backend: dnf4, name: orphan, state: latest, update_only: true }
    - { dnf: { use_backend: dnf4, name: nothing }, ignore_errors: true }
    - dnf: { use_backend: dnf4, name: successor }
    - dnf: { use_backend: dnf4, name: [demo, nothing], state: absent, autoremove: true }
    - dnf: { use_backend: dnf4, name: demo, state: absent }
    - { dnf: { use_backend: dnf4, update_cache: true }, register: refreshed }
dnf's repositories:
  given: reset-packages
  look: package-state
  tasks:
    - { yum_repository: { name: lab, state: absent }, register: gone }
    - yum_repository: &repo { name: site, description: The site, baseurl: ["http://127.0.0.1:8070/rpm/repo", "http://127.0.0.1:8070/rpm/repo/"], gpgcheck: false, priority: 2, exclude: [a, b] }
      register: added
    - yum_repository: *repo
    - yum_repository: { name: second, file: site, description: Off, metalink: "http://127.0.0.1/m", enabled: no, mode: "0600" }
    - { yum_repository: { name: third, description: Nowhere }, ignore_errors: true }
    - dnf: { use_backend: dnf4, name: extra }
