repositories: true
cases:
  holds a package:
    given: apt-get -qq install extra
    task: { dpkg_selections: { name: extra, selection: hold } }
    returns: ["r.before == 'install'"]
    leaves: apt-mark showhold | grep extra
