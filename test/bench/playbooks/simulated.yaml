# What a simulated host can answer: commands, and writing a new file under the lock.
- hosts: all
  gather_facts: false
  tasks:
    - { name: Ask for the address, command: hostname -i, register: address, changed_when: false }
    - { name: Expect its own, assert: { that: address.stdout == ansible_host, quiet: true } }
    - { name: Write a file, copy: { dest: /etc/motd, content: "{{ inventory_hostname }}\n" } }
    - { name: Ask again, command: hostname -i, changed_when: false }
    - { name: Ask a last time, command: hostname -i, changed_when: false }
