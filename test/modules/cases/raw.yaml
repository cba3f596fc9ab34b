cases:
  runs its code, and the task's undo:
    task: { raw: echo x | tee /case/f, undo: rm /case/f }
    returns: [r.stdout_lines == 'x' | list]
    leaves: test -s f
    except: { second_plan: nothing tells that it has run }
