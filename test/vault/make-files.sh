#!/bin/sh
# Makes files/ with the real ansible-vault, which must be in PATH. The passwords protect nothing.
set -e
cd "$(dirname "$0")/files"
echo 'open sesame' >password
echo 'production password' >production
encrypt() { ansible-vault encrypt --vault-id "${2:-password}" --output "$1" -; }
inline() { ansible-vault encrypt_string --vault-id "${3:-password}" --name "$1" "$2" && echo; }

printf 'token=swordfish-1\n' | encrypt line.vault
printf '[db]\nuser=ann\nphrase=swordfish-2\n' | encrypt conf.vault
printf 'host={{ inventory_hostname }} swordfish-3\n' | encrypt template.vault
printf '\000\377\001 sixteen byte' | encrypt binary.vault
printf '' | encrypt empty.vault
printf 'swordfish-4\n' | encrypt production.vault production@production
printf 'word: swordfish-5\nflag: yes\npin: 4711\nwhere: "on {{ inventory_hostname }}"\nlogin: { name: deployer, phrase: swordfish-6 }\n' |
  encrypt variables.vault
printf -- '- shell: echo swordfish-7 >> /srv/log\n  undo: echo unswordfish-7 >> /srv/log\n' | encrypt tasks.vault
printf 'node1 own=swordfish-8\n[all:vars]\nshared=swordfish-9\n' | encrypt inventory.vault
printf 'fine: 1\nword: "swordfish-10\n' | encrypt broken.vault
printf 'ansible_become_password: swordfish-13\n' | encrypt login.vault
{
  inline db_password 'swordfish-11'
  inline braces 'swordfish {{ 1 + 1 }}'
  inline one 1
  inline other swordfish-12 production@production
} >inline.yaml
