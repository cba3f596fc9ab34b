repositories: true
cases:
  adds a line in a file of its own:
    task: { apt_repository: { repo: "deb http://127.0.0.1/debian stable main", update_cache: false } }
    returns: ["r.sources_added == ['/etc/apt/sources.list.d/127_0_0_1_debian.list']"]
    leaves: apt-get indextargets --no-release-info | grep 127.0.0.1/debian
  removes a line from a file that was saved on Windows:
    given: printf '\357\273\277deb http://127.0.0.1/a b c\r\n# kept\r\n' >/etc/apt/sources.list.d/a.list
    task: { apt_repository: { repo: "deb http://127.0.0.1/a b c", state: absent, update_cache: false } }
    leaves: printf '\357\273\277# kept\r\n' | cmp - /etc/apt/sources.list.d/a.list
