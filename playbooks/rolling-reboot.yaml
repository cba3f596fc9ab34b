title: Reboot the management nodes one at a time
description: >-
  This playbook checks that the site can spare a host, drains it, reboots it, and waits until all is as well as before.
  Storage nodes go first, then workers, then masters.
notes: |
  This is planned work, so `diagnose` never suggests it. The dry run tries the safety checks and shows the order. Add
  `--limit` to choose the hosts.

  ## What it does

  Among the hosts of one kind, the highest name goes first. The machine that runs `runbook` goes last, and the run
  [says how to go on](../reboots.md#the-machine-that-runs-runbook) before that reboot. For each host, the playbook takes
  these steps:

  1. It runs the safety checks, or gates, that are listed under "When it stops".
  2. It cordons the node, moves its Postgres leaders to replicas on other nodes, and drains it. A leader with no such
     replica is evicted. A node that is not Ready cannot end its pods, so it is only cordoned.
  3. It runs the gates again, except those for Patroni and BGP, which a drain may upset.
  4. It reboots the host. If the host has Ceph daemons, `noout` is set while it is down.
  5. It waits for the API server, etcd, the node, CFS and Ceph. It then lifts `noout` and the cordon, unless they were
     there before, and waits for the workloads and Postgres.

  With one master, or fewer than three etcd members, the API is down while such a host reboots.

  ## What cannot be undone

  A reboot, an eviction and the move of a Postgres leader cannot be undone. The contents of `emptyDir` volumes are lost.

  ## When it stops

  The gates look at the whole site, even with `--limit`, and `--force` opens none. They run again after a prompt or a
  resume. A gate for something that the site lacks is skipped and named. A gate that cannot be read stops the run, as do
  these cases:

  - **The next boot would wipe the disks.** BSS or `grub.cfg` has `metal.no-wipe` off or `rd.live.overlay.reset` on, or
    BSS has no `metal.no-wipe`. The running kernel's value is 0 after every rebuild, so it counts only for kexec.
  - A wipe cannot be ruled out, because no master's `cray` command can ask BSS, or `/metal/recovery` has no `grub.cfg`.
  - The host, or a master, is the installer (PIT), which would not come back as it is.
  - Another master or storage node does not answer, or another node is neither Ready nor marked out of service.
  - It is not clear which node the host is, or two hosts are one machine. A host is matched to its node by address and
    machine ID.
  - etcd is not healthy, or this host's API server is ready and another master's is not.
  - There are several masters, and none has a ready API server at `own_apiserver`.
  - An API server refuses an anonymous request to `/readyz`, and cannot be asked with its master's kubeconfig either.
  - Ceph is not healthy, or says that it cannot spare the host's daemons. Muted codes and flags do not count.
  - A Patroni cluster is paused or not healthy, CFS has failed on the host, or CSM's test of BGP fails. `skip_gates` can
    leave out these gates and Ceph's.
  - A Postgres leader is still on the node after its switchover. Move it, and then run `runbook resume`.
  - A pod has no controller, or a disruption budget blocks the drain for `drain_timeout`. No pod is deleted by force.
    Remove the obstacle, and then run `runbook resume`.
  - The node has been uncordoned, or has pods again.

  If a host does not come back, the run stops with its cordon and `noout` in force. It does not power-cycle the host.
  Run `runbook resume` once the host is up, or `runbook rollback` to lift the cordon and `noout`.

  ## Limits

  The playbook has not been tried with the real BSS, CFS or goss, or on hardware that really boots.

inputs:
  drain_timeout: { type: duration, default: 10m, min: 1, help: How long a drain may wait for budgets and pods }
  reboot_timeout: { type: duration, default: 20m, min: 1, help: How long a host may take to boot }
  settle: { type: duration, default: 15m, min: 10, help: How long each part of the site may take to be well again }
  configure_timeout: { type: duration, default: 1h, help: How long CFS may take to configure a host }
  skip_gates: { type: list, default: [], choices: [bgp, ceph, cfs, postgres], help: The gates to leave out }
  own_apiserver: { type: string, default: "https://localhost:6443", help: Where each master reaches its own API server }
  request_timeout: { type: duration, default: 30s, min: 1, help: How long a read may take }
  kubeconfig: { type: string, default: "", help: "The kubeconfig on the masters. By default, it is looked for" }

detect:
  - name: Plan the reboots
    hosts: storage:workers:masters
    any_errors_fatal: true
    environment: &kubeconfig { K8S_AUTH_KUBECONFIG: "{{ kubeconfig }}" }
    vars: &site
      masters: "{{ groups.masters | default([]) }}"
      etcd_hosts: "{{ groups.etcd | default([]) or masters }}"
      peers: "{{ masters | union(groups.storage | default([])) | union(etcd_hosts) | difference([inventory_hostname]) }}"
      own_server: "{{ own_apiserver | regex_replace('^https://|/$', '') }}"
      # The hosts to ask through. One that is to be rebooted comes last.
      via: "{{ masters | difference([inventory_hostname]) + ([inventory_hostname] if inventory_hostname in masters or not masters else []) }}"
    tasks:
      - name: See which machine the host is
        kubelet_status:
        register: kubelet

      - import_tasks: tasks/rolling-reboot/check-boot.yaml

      - name: Put the hosts in order
        reboot_order:
          machines: "{{ dict(ansible_play_hosts | zip(ansible_play_hosts | map('extract', hostvars, ['kubelet', 'machine']))) }}"
          workers: "{{ groups.workers | default([]) }}"
          masters: "{{ masters }}"
        run_once: true
        register: order

      - when: inventory_hostname == order.hosts[0]
        block:
          - import_tasks: tasks/rolling-reboot/check-site.yaml
          - import_tasks: tasks/rolling-reboot/check-services.yaml

          - name: Name the gates that are skipped
            debug:
              msg: >-
                {{ 'Skipped, as the site has none: ' ~ lacking | join(', ') ~ '.' if lacking else '' }}
                {{ 'Skipped at your word: ' ~ skip_gates | join(', ') ~ '.' if skip_gates else '' }}
            when: lacking != [] or skip_gates != []
            vars:
              lacking: "{{ has | dict2items | rejectattr('value') | map(attribute='key') | list }}"
              has:
                Kubernetes: "{{ has_kubernetes }}"
                etcd: "{{ etcds != [] }}"
                Ceph: "{{ ceph_hosts != [] }}"
                Patroni: "{{ postgres.present | default(has_kubernetes) }}"
                BSS and CFS: "{{ ansible_play_hosts | map('extract', hostvars, 'boot') | selectattr('present') | list != [] }}"
                CSM's test of BGP: "{{ bgp.stdout | default('') != 'none' }}"

          - name: Give the order
            finding: "To be rebooted, in this order: {{ order.hosts | join(', ') }}"

plays:
  - name: Reboot the hosts in turn
    hosts: "{{ groups.all | map('extract', hostvars) | selectattr('order.hosts', 'defined') | map(attribute='order.hosts') | first | default([]) }}"
    serial: 1
    on_failure: keep
    environment: *kubeconfig
    vars: *site
    tasks:
      - name: Try the gates
        guard: true
        block:
          - import_tasks: tasks/rolling-reboot/check-boot.yaml
          - import_tasks: tasks/rolling-reboot/check-site.yaml
          - import_tasks: tasks/rolling-reboot/check-services.yaml

      - when: node is not none
        block:
          - name: Note the workloads that lack pods already
            k8s_workloads:
            delegate_to: "{{ cluster.item }}"
            register: workloads

          - name: Cordon the node
            k8s_drain: { name: "{{ node.name }}", state: cordon }
            delegate_to: "{{ cluster.item }}"
            register: cordon

          - import_tasks: tasks/rolling-reboot/move-leaders.yaml
            when: postgres.present | default(false)

          - name: Drain the node
            k8s_drain:
              name: "{{ node.name }}"
              delete_options: { ignore_daemonsets: true, delete_emptydir_data: true, wait_timeout: "{{ drain_timeout }}" }
            delegate_to: "{{ cluster.item }}"
            timeout: "{{ 2 * drain_timeout + 300 }}"
            when: node.ready

      - name: Keep Ceph from moving the host's data
        ceph_flag: { name: noout }
        delegate_to: "{{ ceph.item }}"
        register: noout
        when: daemons != []

      - name: Note the node that was drained
        set_fact: { drained: "{{ node.name | default('') }}" }

      - name: Try the gates again
        guard: true
        block:
          - import_tasks: tasks/rolling-reboot/check-boot.yaml
          - import_tasks: tasks/rolling-reboot/check-site.yaml

          - name: Check that the node is still drained
            assert:
              that: node.name == drained and node.cordoned and (node.movable == [] or not node.ready)
              fail_msg: >-
                {{ node.name }} is not drained: {{ 'it has the pods ' ~ node.movable | join(', ') if node.cordoned else 'it has no cordon' }}.
              quiet: true
            when: node is not none

      - name: Reboot the host
        reboot:
          reboot_timeout: "{{ reboot_timeout }}"
          test_command: |
            [ -d /run/systemd/system ] || exit 0
            case $(systemctl is-system-running) in running | degraded) ;; *) echo "systemd is still starting it" >&2; exit 1 ;; esac
            for unit in {{ kubelet.running | map('quote') | join(' ') }}; do
              systemctl is-active --quiet $unit || { echo "$unit ran before, and does not now" >&2; exit 1; }
            done
        timeout: "{{ 2 * reboot_timeout + 300 }}"

      - import_tasks: tasks/rolling-reboot/recover.yaml
