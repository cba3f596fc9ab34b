title: Reboot the management nodes one at a time
description: >-
  Checks that the site can spare a host, drains it, reboots it, and waits until all is as well as before. Storage
  nodes go first, then workers, then masters.
notes: |
  This is planned work, so `diagnose` leaves it out. `--dry-run` tries the gates and shows the order, and `--limit`
  chooses the hosts. Within each kind the highest host name goes first. The machine that runs `runbook` goes last, and
  the run then [says how to go on](../reboots.md#the-machine-that-runs-runbook). A host is taken for a node only if it has
  that node's address and machine ID.

  The gates are tried before each cordon. All but those of Patroni and BGP, which a drain may upset, are tried again
  before each reboot. Either try is repeated if a prompt or a resume has come between. They look at the whole site under
  `--limit` too, and `--force` opens none. A gate for what the site lacks is skipped and named. One that cannot be read refuses.

  | It refuses if | Because |
  |---|---|
  | BSS or `grub.cfg` has `metal.no-wipe` off or `rd.live.overlay.reset` on, or BSS has no `metal.no-wipe` | The next boot would wipe the disks. The running kernel's value is 0 after every rebuild, and counts only for kexec |
  | No master's `cray` command can ask BSS, or `/metal/recovery` has no `grub.cfg` | That cannot be ruled out |
  | The host, or a master, is the installer (PIT) | It would not come back as it is |
  | Another master or storage node does not answer, or another node is not Ready and not out of service | Two would be down |
  | It is not clear which node the host is, or two hosts are one machine | The wrong one could be drained |
  | etcd is not healthy, or the host's API server is ready and another master's is not | The API could be lost |
  | There are several masters, and none has a ready API server at `own_apiserver` | That cannot be ruled out |
  | Ceph is not healthy, or says that it cannot spare the host's daemons | Data could become unavailable. Muted codes and flags do not count |
  | A Patroni cluster is paused or not healthy, CFS has failed on the host, or CSM's test of BGP fails | The site is not well. `skip_gates` leaves these out, and Ceph's |
  | A Postgres leader is still on the node after its switchover | The drain would end it. Move it, and `runbook resume` |
  | A pod has no controller, or a disruption budget blocks for `drain_timeout` | No pod is deleted by force. Mend that, and `runbook resume` |
  | The node has been uncordoned, or has pods again | They would be killed |

  Postgres leaders are moved before the drain; one with no replica on another node is evicted. `emptyDir` volumes are lost.
  A node that is not Ready cannot end
  its pods, so it is only cordoned. Ceph's `noout` is set while a host with its daemons is down. A cordon or a `noout`
  that was there before stays.

  A host that does not come back stops the run, with its cordon and `noout` in force; it is not power-cycled.
  `runbook resume` goes on, and `runbook rollback` lifts those two. A reboot, an eviction and the move of a leader have
  no undo. With one master, or fewer than three etcd members, the API is down during a reboot of theirs.
  Where the API servers refuse anonymous requests to `/readyz`, one counts as ready once it answers at all.

  In the lab, Kubernetes, kubelet, containerd, the pods and etcd are real, and each host's systemd shuts it down. The lab
  boots it again, on the same kernel. `cray`, `goss` and `grub.cfg` are stand-ins. Patroni and Ceph are Debian's.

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
