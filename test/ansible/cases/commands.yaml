command gives its output:
  tasks:
    - { command: printf 'one\ntwo\n\n', register: r }
command reads no shell syntax:
  tasks:
    - { command: "echo a | b > /case/c; d && * `e` $(f)", register: r }
command splits at spaces outside quotes:
  tasks:
    - command: printf '[%s]' "a b" 'c  "d"' e\ f "" g"h i"j "k\"l" "m\n"
      register: r
command expands variables and the home folder:
  environment: { SPACED: a  b }
  tasks:
    - command: printf '[%s]' ~ ~/x ~alice/y a~ $HOME '$SPACED' ${SPACED}c $UNSET ${UNSET} $1 5$
      register: r
    - { command: { cmd: echo $HOME ~, expand_argument_vars: false }, register: plain }
command takes argv:
  tasks:
    - { command: { argv: [printf, "%s|", "a b", "it's", 7] }, register: r }
command fails by its exit code:
  tasks:
    - { command: sh -c 'echo out; echo err >&2; exit 3', register: r, ignore_errors: true }
    - debug: { msg: "{{ r.msg }}" }
command that is not installed:
  ignore: [cmd, stderr, stderr_lines]
  tasks:
    - { command: no-such-program now, register: r, ignore_errors: true }
command in a folder:
  given: mkdir "a b"
  tasks:
    - { command: { cmd: pwd, chdir: /case/a b }, register: r }
    - { command: pwd chdir=/case, register: inline }
    - { command: pwd, args: { chdir: "~alice" }, register: home }
    - { command: pwd chdir=/case/missing, ignore_errors: true }
command with creates:
  tasks:
    - { command: touch /case/made creates=/case/made, undo: rm /case/made }
    - { command: touch /case/again creates=/case/made, register: r }
command with removes:
  given: touch old
  tasks:
    - { command: rm /case/old removes=/case/old, undo: touch /case/old }
    - { command: rm /case/old removes=/case/old, register: r }
creates is a pattern, from chdir:
  given: touch "a 1.log"
  tasks:
    - { command: { cmd: echo ran, chdir: /case, creates: "a *.log" }, register: matched }
    - { command: { cmd: echo ran, creates: "/case/[b-z]*.log" }, register: unmatched }
command with stdin:
  tasks:
    - { command: { cmd: wc -c, stdin: "it's $x" }, register: r }
    - { command: { cmd: wc -c, stdin: abc, stdin_add_newline: false }, register: bare }
command keeps empty ends if asked:
  tasks:
    - { command: { cmd: "printf 'a\\r\\n\\nb\\n\\n'", strip_empty_ends: false }, register: r }
shell runs a pipeline:
  tasks:
    - { shell: "printf 'b\\na\\n' | sort | tee /case/sorted", register: r, undo: rm /case/sorted }
shell runs several lines:
  ignore: [cmd]
  tasks:
    - shell: |
        for n in 1 2; do
          echo "n=$n" # a comment
        done
        cat <<END
          indented
        END
      register: r
shell with another executable:
  tasks:
    - { shell: "echo {a,b}c; [[ 1 == 1 ]]", args: { executable: /bin/bash }, register: r }
shell exits 255:
  tasks:
    - { shell: exit 255, register: r, ignore_errors: true }
shell with stdin and chdir:
  tasks:
    - { shell: { cmd: 'read a; read b; echo "$b $a $PWD"', stdin: "x\ny", chdir: /case }, register: r }
shell with a quoted value:
  vars: { words: "it's; $(rm x) \"y\"" }
  tasks:
    - { shell: "echo {{ words | quote }}", register: r }
shell with creates:
  given: touch done
  tasks:
    - { shell: echo x > /case/again creates=/case/done, register: r }
raw keeps line ends:
  tasks:
    - { raw: echo one; echo two, register: r }
    - { raw: exit 4, register: bad, ignore_errors: true }
script with arguments:
  files: { files/greet.sh: "#!/bin/bash -e\nprintf '[%s]' \"$@\" \"$PWD\"\necho\n" }
  tasks:
    - { script: greet.sh one "two three", args: { chdir: /case }, register: r }
script with an interpreter:
  files: { sum.py: "import sys\nprint(1 + 2)\nsys.exit(3)\n" }
  tasks:
    - { script: { cmd: sum.py, executable: python3 }, register: r, ignore_errors: true }
script with creates:
  files: { files/make.sh: "#!/bin/sh\necho made > /case/made\n" }
  tasks:
    - { script: make.sh creates=/case/made, undo: rm /case/made }
    - script: make.sh creates=/case/made
full module names:
  tasks:
    - { ansible.builtin.command: echo full, register: r }
    - ansible.builtin.debug: msg={{ r.stdout }}
