repositories: true
cases:
  uses the host's own package manager:
    task: { package: { name: demo, state: present } }
    leaves: dpkg -s demo-lib
