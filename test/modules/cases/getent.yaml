cases:
  finds a user:
    task: { getent: { database: passwd, key: alice } }
    returns: ["getent_passwd.alice[1] == '1500'"]
