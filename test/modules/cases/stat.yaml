cases:
  describes a file:
    given: echo x > 'a b'; chown alice 'a b'; chmod 750 'a b'
    task: { stat: { path: /case/a b } }
    returns:
      - r.stat.isreg and r.stat.executable and r.stat.mode == '0750' and r.stat.pw_name == 'alice'
      - r.stat.checksum == '6fcf9dfbd479ed82697fee719b9f8c610a11ff2a'
