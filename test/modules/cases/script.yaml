cases:
  runs though saved with CRLF and no interpreter line, and leaves no copy behind:
    files: { make.sh: "echo \"$1\" > /case/f\r\n" }
    task: { script: { cmd: make.sh "a  b", creates: /case/f }, undo: rm /case/f }
    leaves: test "$(cat f)" = 'a  b'; test -z "$(find /dev/shm -name 'runbook.*')"
