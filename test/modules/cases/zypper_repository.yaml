repositories: true
cases:
  gives a repository another URL:
    task: { zypper_repository: { name: lab, repo: /srv/packages/rpm/repo, disable_gpg_check: true } }
    leaves: zypper repos --uri | grep dir:/srv/packages/rpm/repo
  adds the repository of a .repo file:
    given: printf '[site]\nname=Site\nbaseurl=http://127.0.0.1:8070/rpm/./repo/../repo/\ngpgcheck=0\n' >/srv/packages/site.repo
    task: { zypper_repository: { repo: "http://127.0.0.1:8070/site.repo" } }
    returns: ["r.repodata.alias == 'site'"]
    leaves: zypper repos site
