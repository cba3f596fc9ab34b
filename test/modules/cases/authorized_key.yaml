cases:
  adds a key to a file with CRLF and no last line end:
    slow: true
    given: mkdir ssh; printf '# keys\r\nssh-rsa AAAAold old' >ssh/keys
    task: { authorized_key: { user: alice, path: /case/ssh/keys, key: ssh-ed25519 AAAAnew new } }
    leaves: |
      printf '# keys\r\nssh-rsa AAAAold old\r\nssh-ed25519 AAAAnew new\r\n' | cmp - ssh/keys
      test "$(stat -c %U%a ssh ssh/keys | xargs)" = "alice700 alice600"
