title: The nodes' clocks have drifted apart
description: >-
  chronyd is stopped, follows no source, or has a clock that is far from its source. This playbook repairs it on each
  node in turn, the time server first, and asks before anything that may step a clock.
outcome: cures
alerts: [NodeClockSkewDetected, NodeClockNotSynchronising]
symptoms:
  - "clock skew detected on mon"
  - "MON_CLOCK_SKEW"
  - "unable to obtain rotating service keys; retrying"
  - "System clock wrong by"
  - "NodeClockNotSynchronising"
notes: |
  The fix needs chrony 4. Do not leave the time server out with `--limit`. The time server is the node that the others
  name as a `server`.

  ## What it does

  The playbook repairs one node at a time, and starts with the time server.

  | What it finds | What it does |
  |---|---|
  | chronyd is enabled but stopped, or does not answer. | It starts or restarts chronyd. |
  | chronyd follows no source though one answers, or has not noticed that the clock was set. | It restarts chronyd. |
  | chronyd can slew the offset away within `settle`, at one second in twelve. | It waits. |
  | The offset is larger. | It tells chronyd to step the clock. |

  Starting chronyd can step the clock too, through `makestep` or `initstepslew`, so the playbook first measures the
  offset to every source. If a step may follow, or the offset cannot be measured, you must type `step` to go on, even
  with `--yes`. With no terminal, the run refuses unless you give `-e allow_step=true`. It asks in the same way before
  it brings back a time server whose clients may then step, because they have an unlimited `makestep` or have never been
  synchronised.

  chronyd learns that a clock was set only at its next poll. The check therefore asks the sources itself if a node
  differs from most others, is the only node checked, or is a time server that follows no source.

  ## What cannot be undone

  A step of the clock and a restart of chronyd cannot be undone. A rollback stops a chronyd that the run started.

  ## When it stops

  The run stops at the first node that fails, and in these cases:

  - You have not allowed a step, or the step has grown since you allowed it.
  - chronyd follows no source, and none answers. A restart would not help.
  - chronyd refuses its configuration. The playbook edits no configuration. On CSM, `csm_ntp.py` writes a new one.
  - A time server with no source is far from most nodes, which would all be set to its time. If the server is right, add
    `-e trust_server=true`.
  - A clock is far off, and chrony does not keep it.

  ## Limits

  A node with another time daemon, or with chrony not enabled, counts only if its clock is more than `max_difference`
  from most others. A time server that reaches no source and serves its own clock does not count, so all the nodes may
  agree and be wrong. Ceph's warning may outlast the skew by 15 minutes, and the playbook restarts no monitor. No step
  or slew of a real clock has been tested.

inputs:
  allow_step: { type: bool, default: false, help: Step clocks without asking }
  max_offset_ms: { type: int, default: 50, min: 1, help: How many milliseconds a clock may be from its source }
  max_difference: { type: duration, default: 5s, min: 1, help: How far a clock may be from those of most other nodes }
  settle: { type: duration, default: 5m, min: 2, help: "How long chronyd may take to find a source, and to slew" }
  trust_server: { type: bool, default: false, help: "A time server with no source is right, even if most nodes differ" }

detect:
  - name: Look at the clocks
    hosts: masters:workers:storage:etcd
    tasks:
      - import_tasks: tasks/clock-skew/look.yaml
        vars: { measure: false }

      - name: Ask the sources, where chronyd's word is not enough
        include_tasks: tasks/clock-skew/look.yaml
        vars: { measure: true }
        when: verdict.doubtful

      - name: Say that there is no chrony
        not_installed: chrony does not keep the time here.
        when: clock.state == 'unused' and verdict.fault is none

      - name: Check that a stopped chronyd can start
        assert:
          that: clock.config_error is none
          fail_msg: "{{ verdict.fault }} Mend its configuration first: {{ clock.config_error }}"
        when: clock.state == 'stopped'

      - name: Report the clock
        finding: "{{ verdict.fault }}"
        when: verdict.fault is not none

      - name: Say that the time comes from no source
        debug: { msg: "This node serves its own clock, so the nodes may agree and all be wrong." }
        when: verdict.reference and verdict.fault is none

      # Under a name of its own, since a resume never renews what a play's hosts come from.
      - name: Give the node its turn, after its time server
        set_fact: { clock_turn: "{{ verdict.turn }}" }

plays:
  # Not only the nodes with a finding: once their server is right, others may turn out to be wrong.
  - name: Repair each node, the time server first
    hosts: &nodes >-
      {{ groups.all | map('extract', hostvars) | selectattr('clock_turn', 'defined')
         | sort(attribute='clock_turn') | map(attribute='inventory_hostname') }}
    serial: 1
    on_failure: keep
    tasks:
      - import_tasks: tasks/clock-skew/look.yaml
        vars: { measure: true }

      - name: Check that chrony can cure it
        assert:
          that: verdict.obstacle is none
          fail_msg: "{{ verdict.fault }} {{ verdict.obstacle }}"
          quiet: true

      - when: verdict.remedy == 'start'
        block:
          - import_tasks: tasks/clock-skew/ask.yaml

          - name: Start chronyd anew
            chrony_start: { restart: true, max_step: "{{ verdict.max_step }}", unknown_step: "{{ verdict.unknown_step }}" }

          - name: Wait until it follows a source
            clock_status:
            register: now
            until: now.state == 'running' and (now.source is not none or verdict.reference)
            delay: 1
            retries: "{{ settle }}"

          - name: See whether the start has set the clock right
            include_tasks: tasks/clock-skew/look.yaml
            vars: { measure: false }

      - when: verdict.remedy == 'step'
        block:
          - import_tasks: tasks/clock-skew/ask.yaml

          # waitsync fails if the offset has outgrown what was allowed.
          - name: Step the clock
            shell: chronyc waitsync 1 {{ verdict.max_step | quote }} && chronyc makestep
            irreversible: true
            timeout: 60

      - when: verdict.remedy is not none
        block:
          - name: Wait until the offset stays small
            clock_status:
            register: now
            until: now.source is not none and now.behind | abs * 1000 <= max_offset_ms
            consecutive: 3
            delay: 1
            retries: "{{ settle + 2 }}"

          - name: Keep the new reading, for the next nodes to compare with
            include_tasks: tasks/clock-skew/look.yaml
            vars: { measure: false }

  - name: Verify
    hosts: *nodes
    on_failure: keep
    tasks:
      - import_tasks: tasks/clock-skew/look.yaml
        vars: { measure: true }

      - name: Check that the clock agrees with its sources and the other nodes
        assert:
          that: verdict.fault is none
          fail_msg: "{{ verdict.fault }}"
          quiet: true
