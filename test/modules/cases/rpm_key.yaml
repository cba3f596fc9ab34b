repositories: true
cases:
  imports a key:
    task: { rpm_key: { key: "http://127.0.0.1:8070/site.asc" } }
    leaves: rpm -q gpg-pubkey-75e19244
  removes a key:
    given: rpm --import /srv/packages/*.asc
    task: { rpm_key: { key: "0x75e19244", state: absent } }
    leaves: test "$(rpm -q gpg-pubkey --qf '%{VERSION}')" = 69ef4a0e
