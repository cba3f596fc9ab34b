repositories: true
cases:
  lists what both databases have:
    given: apt-get -qq install extra; rpm -i /srv/packages/rpm/repo/core-*
    task: { package_facts: { strategy: all } }
    returns: ["ansible_facts.packages.extra[0].version == '1.0-1'", "ansible_facts.packages.core | length == 2"]
