title: Clean up stuck kubectl processes
description: >-
  This playbook kills old "kubectl rollout status" processes before they use up HAProxy's connections. It is made to run
  unattended, and never touches HAProxy.
outcome: contains
notes: |
  The processes come back until you fix what starts them, so put the playbook on a schedule:

  ```sh
  runbook schedule add kubectl-cleanup --every 15m
  ```

  ## What it does

  The playbook kills the `kubectl rollout status` processes on the masters and workers. It spares those younger than
  `min_age`, since someone may be watching a real rollout. A process at a terminal must also be older than
  `terminal_age`.

  If HAProxy is already full, run [`haproxy-exhaustion`](haproxy-exhaustion.md) instead.

  ## What cannot be undone

  The kill cannot be undone.

  ## When it stops

  If a host has more than `max_kills` such processes, this is not the usual leak. None is killed there, and the run
  fails.

inputs:
  min_age: { type: duration, default: 15m, help: Spare processes younger than this }
  terminal_age: { type: duration, default: 15m, help: Spare processes at a terminal that are younger than this }
  max_kills: { type: int, default: 500, min: 1, help: "With more than this on a host, kill none there and fail" }

detect:
  - name: Look for stuck kubectl processes
    hosts: masters:workers
    vars: &selection
      kubectl_arguments: [rollout, status]
    tasks:
      - import_tasks: tasks/count-kubectl.yaml

      - name: Report them
        finding: "Stuck kubectl processes: {{ stuck.count }}, started by {{ stuck.sources[0] }}"
        when: stuck.count > 0

      - name: Say how to take the young ones too
        debug: { msg: "{{ stuck.young }} are spared for their age. If the API is already failing, add -e min_age=0." }
        when: stuck.young > 0

plays:
  - name: Kill the stuck processes
    hosts: runbook_affected
    vars: *selection
    tasks:
      - import_tasks: tasks/kill-kubectl.yaml
