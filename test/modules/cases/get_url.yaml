cases:
  replaces a file with one that is too large for a diff:
    given: mkdir -p /srv/www; seq 200000 >/srv/www/large; echo old >f; chown alice f; chmod 640 f
    task: { get_url: { url: "http://127.0.0.1:8080/files/large", dest: /case/f, force: true, backup: true } }
    leaves: cmp f /srv/www/large; test "$(cat f.*~) $(stat -c '%a %U' f f.*~ | uniq)" = 'old 640 alice'
    returns: [r.size == 1288895, r.status_code == 200]
