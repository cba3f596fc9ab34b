title: A node's system disk is full
description: >-
  The disk of /, /var or /var/log is short of blocks or inodes. This playbook names what fills it, and frees logs, those
  of least worth first, until there is room. It deletes nothing else.
outcome: contains
alerts:
  - NodeFilesystemAlmostOutOfSpace
  - NodeFilesystemAlmostOutOfFiles
  - NodeFilesystemSpaceFillingUp
  - NodeFilesystemFilesFillingUp
  - KubeNodePressure
symptoms:
  - "No space left on device"
  - "The node was low on resource: ephemeral-storage"
  - "NodeHasDiskPressure"
  - "node.kubernetes.io/disk-pressure"
notes: |
  The nodes need no free room for this, but the machine that runs `runbook` needs some for the journal. If its own disk
  is the full one, put `RUNBOOK_STATE_DIR=/dev/shm/runbook` before the command. To check more disks, name them:
  `-e also=/var/lib/kubelet,/var/lib/containerd`.

  ## What it does

  The playbook touches only files below `/var/log`, and the plan lists each one. It measures the disk again before every
  file, and stops once the disk is under `target`. It frees four kinds of log, in this order:

  1. `deleted`: It empties logs that are deleted but still open.
  2. `rotated`: It removes rotated logs such as `messages-20240131`, or empties them if they are still open. The largest
     go first, or the oldest if the disk is short of inodes.
  3. `journal`: It removes journald's archived files, the oldest first.
  4. `current`: It empties each log in use that takes 1% of the disk or more.

  To allow only some kinds, add `-e steps=deleted,rotated`. Audit logs and login records stay, unless you change
  `spare`. Links, other mounts, files with a second name, and files that are neither compressed nor text always stay.

  If rsyslog still writes to a deleted or rotated log, the playbook restarts it. Finally it watches the disk for
  `watch`, and writes a test file.

  ## What cannot be undone

  The logs cannot be brought back. The last 64 KiB of each emptied log, and of the first 20 plain logs that are removed,
  are kept in `/run/log-tails.*` until the host restarts.

  ## When it stops

  - The disk is not under `target` once the logs are freed. The message names what else fills it, such as etcd's data,
    `/root` or container images.
  - The full disk does not hold `/var/log`. Deleting logs would free nothing there, so they stay.
  - The disk is filling so fast that it would be full again within 30 times `watch`. Something still floods it.
  - The full disk is read-only, or the test file cannot be written. The disk has another fault.
  - `/`, `/var` or `/var/log` does not answer, because its mount hangs.
  - `target` is above `full_at`, so the disk would still count as full.

  ## Limits

  The playbook does not stop the program that floods a log. If that is kubelet, CSM's manual says to restart it. It does
  not check a node's `DiskPressure`, which may last some minutes longer. A read-only image such as a squashfs is always
  full, and is not reported. The playbook has been tried on a tmpfs, and not on a real disk.

inputs:
  full_at: { type: int, default: 85, min: 1, max: 100, help: A disk is full from this percentage of its blocks or inodes }
  target: { type: int, default: 80, min: 1, max: 100, help: Free logs until the disk is under this percentage }
  steps: { type: list, default: [deleted, rotated, journal, current], choices: [deleted, rotated, journal, current], help: The kinds of log that may go }
  spare: { type: list, default: ["*audit*", "*/[bw]tmp*"], help: Shell patterns for the paths of logs that must stay }
  also: { type: list, default: [], pattern: /.*, help: More folders whose disks are checked }
  watch: { type: duration, default: 1m, help: How long to watch that the disk does not fill again }

detect:
  - name: Look at the system disks
    hosts: masters:workers:storage:etcd
    vars: &vars
      system: "{{ ['/', '/var', '/var/log'] + also }}"
    tasks:
      - name: Measure the disks, and find what fills a full one
        disk_use: { paths: "{{ system }}", full_at: "{{ full_at }}" }
        register: found

      - name: Report a full disk
        finding: "{{ found.full | map(attribute='summary') | join(' ') }}"
        when: found.full != []

plays:
  - name: Make room
    hosts: runbook_affected
    on_failure: keep
    vars:
      <<: *vars
      were_full: "{{ (found.full + before.full) | map(attribute='paths') | flatten | unique }}"
      # The folders whose disks must get under the target.
      watched: "{{ system if runbook_forced else were_full }}"
    tasks:
      - name: Check that the target is not a full disk
        assert:
          that: target <= full_at
          fail_msg: A disk at {{ full_at }}% counts as full, so add -e target={{ full_at }}, or less.
          quiet: true

      - name: Measure the disks again
        disk_use: { paths: "{{ system }}", full_at: "{{ full_at }}", search: 0 }
        register: before

      - &writable
        name: Check that no full disk is read-only
        assert:
          that: item.paths | intersect(were_full) == []
          fail_msg: "{{ item.summary }} Nothing can be freed or written there. Look in dmesg for the cause."
          quiet: true
        loop: "{{ before.disks | selectattr('read_only') | list }}"
        loop_control: { label: "{{ item.mount }}" }

      - when: "'/var/log' in watched"
        block:
          - name: Free logs until there is room
            free_logs: { below: "{{ target }}", kinds: "{{ steps }}", spare: "{{ spare }}" }
            register: logs

          - name: Say where the ends of the logs are
            debug: { msg: "The ends of the logs are in {{ logs.tails | join(', ') }} until the host restarts." }
            when: logs.tails != []

          - name: Name the logs that could not be freed
            debug: { msg: "{{ logs.left }}" }
            when: logs.left != []

          - name: Restart rsyslog, which writes to a log that is gone
            service: { name: rsyslog, state: restarted }
            when: "'rsyslog.service' in logs.holders"

      - name: Measure what is left
        disk_use: { paths: "{{ watched }}", full_at: "{{ target }}", search: 1m }
        register: after

      - <<: *writable
        name: Check that none has become read-only
        loop: "{{ after.disks | selectattr('read_only') | list }}"

      - name: Check that there is room
        assert:
          that: after.full == []
          fail_msg: >-
            {{ 'Freeing logs was not enough' if '/var/log' in after.full | map(attribute='paths') | flatten
               else 'The logs are not on this disk' }}, and nothing else is deleted for you.
            {{ after.full | map(attribute='summary') | join(' ') }} Bring it under {{ target }}%.
          quiet: true

      - name: Watch the disks
        disk_use: { paths: "{{ system }}", watch: "{{ watch }}", search: 0 }
        register: later

      - name: Check that none is filling again
        assert:
          that: item.percent + 30 * item.growth < full_at
          fail_msg: >-
            {{ item.summary }} It gained {{ item.growth }} points in {{ watch }}s, and will soon be full.
            Stop what writes so much: ls -lt /var/log shows the logs that were written last.
          quiet: true
        loop: "{{ later.disks | rejectattr('read_only') | list }}"
        loop_control: { label: "{{ item.mount }}" }
        when: item.paths | intersect(watched) != [] or item.percent >= full_at

      - name: Write a file to each disk, and delete it
        shell: >-
          file=$(mktemp -p {{ item.paths[-1] | quote }} .runbook.XXXXXX) || exit;
          echo ok >"$file" && sync "$file"; code=$?; rm -f "$file"; exit $code
        loop: "{{ after.disks | rejectattr('read_only') | list }}"
        loop_control: { label: "{{ item.mount }}" }
        changed_when: false
        timeout: 30
