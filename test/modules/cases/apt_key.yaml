repositories: true
cases:
  adds a key from a key server:
    given: mkdir /srv/packages/pks; cat /srv/packages/*.asc >/srv/packages/pks/lookup
    task: { apt_key: { id: "75E19244", keyserver: "hkp://127.0.0.1:8070" } }
    returns: ["r.after[:2] == ['75E19244', '9155FDEB']"]
    leaves: package-state | grep 'trusted.gpg CB4AA94F75E19244$'
  removes one of the keys in a file:
    given: cat /srv/packages/*.asc >/etc/apt/trusted.gpg.d/both.asc
    task: { apt_key: { id: "75E19244", state: absent } }
    leaves: package-state | grep 'both.asc EFC35B7969EF4A0E$'
