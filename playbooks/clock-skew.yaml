title: The nodes' clocks have drifted apart
description: >-
  chronyd is stopped, follows no source, or has a clock that is far from its source. This repairs it on each node in
  turn, the time server first, and asks before anything that may step a clock.
outcome: cures
alerts: [NodeClockSkewDetected, NodeClockNotSynchronising]
symptoms:
  - "clock skew detected on mon"
  - "MON_CLOCK_SKEW"
  - "unable to obtain rotating service keys; retrying"
  - "System clock wrong by"
  - "NodeClockNotSynchronising"
notes: |
  | chronyd | Is |
  |---|---|
  | Is enabled and stopped, or does not answer | Started, or restarted |
  | Follows no source though one answers, or has not noticed that the clock was set | Restarted |
  | Has an offset that it can slew away within `settle`, at a second in twelve | Waited for |
  | Has a larger offset | Told to step the clock |

  chronyd learns that a clock was set only at its next poll. So the check asks the sources itself if a node differs
  from most others, is the only one checked, or is a time server that follows none of them.

  A start steps the clock too, through `makestep` or `initstepslew`, so the offset to every source is measured first.
  If a step may follow, or that cannot be measured, you are shown it and must type `step`, also under `--yes`. With no
  terminal the run refuses, unless it has `-e allow_step=true`. The same holds for a time server whose return may
  make its clients step: those with an unlimited `makestep`, or that have never been synchronised.

  A node with another time daemon, or with chrony not enabled, is no incident unless its clock is more than
  `max_difference` from most others. A time server that reaches no source and serves its own clock is none either,
  though all the nodes may then agree and be wrong. The time server is the node that others name as a `server`, so
  do not leave it out with `--limit`.

  | It stops if | Because |
  |---|---|
  | A step is not allowed, or has grown since it was | Programs do not expect the time to jump |
  | chronyd follows no source and none answers | A restart would not help |
  | chronyd refuses its configuration | It would not start. No configuration is edited: on CSM, `csm_ntp.py` writes it anew |
  | A time server with no source is far from most nodes | They would all be set to its time. `-e trust_server=true` goes on |
  | A clock is far off and chrony does not keep it | There is no daemon to repair |

  It stops at the first node that fails. A rollback stops a chronyd that the run started. A step and a restart have no
  undo. Ceph's warning may outlast the skew by 15 minutes, and no monitor is restarted. The fix needs chrony 4.

  In the lab, chrony 4.3 and systemd are real, and chronyd runs with `-x`, so it never sets the machine's clock. A
  node's wrong clock is faketime around its `chronyd` and `date`. A wrapper of `chronyc makestep` takes that away, and
  stands in for the step. No real step or slew has been tested.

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
