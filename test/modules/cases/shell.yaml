cases:
  runs its code, and the task's undo:
    task: { shell: { cmd: cat > /case/f, stdin: "$x\\n", creates: /case/f }, undo: rm /case/f }
    leaves: test "$(cat f)" = '$x\n'
