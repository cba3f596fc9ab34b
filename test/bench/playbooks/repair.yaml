# Twenty tasks shaped like a repair: seven commands, three checks, two reads and eight tasks on files.
# A new `ticket` makes the same tasks change something in every run.
- hosts: all
  gather_facts: false
  vars:
    home: /srv/queue
    settings: "{{ home }}/queue.conf"
    notice: "{{ home }}/maintenance"
  tasks:
    - name: Ask for the architecture
      command: uname -m
      register: architecture
      changed_when: false
    - name: Count the SSH daemons
      shell: ps -e | grep -c sshd
      register: daemons
      changed_when: false
    - name: Expect at least one
      assert: { that: daemons.stdout | int >= 1, quiet: true }
    - name: Look at the disk
      command: df -Pk /srv
      changed_when: false
    - name: Give the queue a home
      file: { path: "{{ home }}", state: directory, mode: "0750" }
    - name: Announce the work
      copy: { dest: "{{ notice }}", mode: "0600", content: "{{ ticket }} on {{ inventory_hostname }}" }
    - name: Fetch the announcement
      slurp: { src: "{{ notice }}" }
      register: announced
    - name: Expect this ticket in it
      assert: { that: ticket in announced.content | b64decode, quiet: true }
    - name: Start from the stock settings
      copy:
        dest: "{{ settings }}"
        mode: "0640"
        content: |
          ticket {{ ticket }}
          pool 20
          patience 30
    - name: Look at the settings
      stat: { path: "{{ settings }}" }
      register: stock
    - name: Expect a file
      assert: { that: stock.stat.isreg, quiet: true }
    - name: Widen the pool
      replace: { path: "{{ settings }}", regexp: '^pool \d+$', replace: pool 200 }
    - name: Wait longer for a worker
      lineinfile: { path: "{{ settings }}", regexp: ^patience, line: patience 300 }
    - name: Leave the pool as it is
      lineinfile: { path: "{{ settings }}", regexp: ^pool, line: pool 200 }
    - name: Record the architecture
      lineinfile: { path: "{{ settings }}", line: "architecture {{ architecture.stdout }}" }
    - name: Wait for the wider pool
      command: grep -cx "pool 200" {{ settings }}
      register: pool
      until: pool.stdout == "1"
      retries: 2
      delay: 1
      changed_when: false
    - name: Look at the uptime
      command: cat /proc/uptime
      changed_when: false
    - name: Look at the clock
      command: date -u
      changed_when: false
    - name: Withdraw the announcement
      file: { path: "{{ notice }}", state: absent }
    - name: Show the settings
      command: cat {{ settings }}
      changed_when: false
