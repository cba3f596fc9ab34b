packages: [cron]
cases:
  changes a job in a user's crontab:
    slow: true
    given: |
      printf '#Ansible: trim\n0 1 * * * old\n@daily other\n' | crontab -u alice -
    look: crontab -u alice -l
    volatile: ^/var/spool/cron/
    task: { cron: { name: trim, user: alice, hour: 2, job: new } }
    returns: ["r.jobs == ['trim']"]
    leaves: |
      test "$(crontab -u alice -l)" = "$(printf '#Ansible: trim\n* 2 * * * new\n@daily other')"
    finally: crontab -u alice -r
