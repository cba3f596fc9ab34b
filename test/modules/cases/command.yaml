cases:
  runs its words, and the task's undo:
    task:
      command: { cmd: 'touch "a b;" ${UNSET}$SET', chdir: /case, creates: "a *" }
      environment: { SET: c d }
      undo: rm /case/a* /case/*d
    leaves: test -f 'a b;' -a -f '${UNSET}c d'
  cannot undo by itself:
    task: { command: touch /case/f }
    leaves: test -f f
    except:
      second_plan: only creates or removes can tell that a command has run
      undo: the task has no undo
