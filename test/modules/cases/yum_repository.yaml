repositories: true
cases:
  changes a repository, and leaves its neighbour and the comments:
    given: printf '# About off\n[off]\nenabled=0\n' >>/etc/yum.repos.d/lab.repo
    task: { yum_repository: { name: lab, description: New, baseurl: "http://127.0.0.1:8070/rpm/repo" } }
    leaves: dnf -q repolist | grep New; grep -A2 'About off' /etc/yum.repos.d/lab.repo | grep enabled=0
