cases:
  makes a folder:
    task: { tempfile: { path: /case, state: directory } }
    leaves: test "$(stat -c %a ansible.*)" = 700
    except: { second_plan: each run makes another }
