title: A virtual IP has no holder, two holders, or no HAProxy behind it
description: >-
  keepalived should keep each virtual IP on one host, where HAProxy takes its traffic. This playbook starts what has
  stopped, takes the address from every holder but the best, and makes a request through it.
outcome: contains
caused_by: { root-disk-full: same_host }
alerts: [KubeAPIDown, KubeClientErrors]
symptoms:
  - "Unable to connect to the server: dial tcp 10.252.1.2:6442: connect: no route to host"
  - "dial tcp 10.252.1.2:6442: connect: connection refused"
  - "The connection to the server 10.252.1.2:6442 was refused"
  - "Failed to connect to rgw-vip port 80"
  - 'Could not connect to the endpoint URL: "http://rgw-vip.nmn/"'
  - "Keepalived_vrrp: Entering FAULT STATE"
notes: |
  The playbook reads the addresses from keepalived's configuration on the groups `masters`, `storage` and `balancers`.
  On CSM they are the API's address and `rgw-vip`. The hosts need `ip`, `ss`, `bash` and `curl`.

  ## What it does

  If something looks wrong, the playbook first gives keepalived time to repair it, and looks again. It edits no
  configuration.

  | What it finds | What it does |
  |---|---|
  | No host holds the address. | It starts HAProxy, and then keepalived wherever HAProxy came up. |
  | The holder's HAProxy is stopped. | It starts that HAProxy. |
  | A killed keepalived has left the address behind. | Once another host holds the address, the playbook removes this copy and starts that keepalived. |
  | Several hosts hold the address and run keepalived. | It stops keepalived on all but the best holder, or all but those in `keep`. |

  It then makes a request through the address. The holder announces itself with `arping`. Without that program, clients
  take up to a minute to follow.

  The first three repairs are cures. The last only contains the fault: the stopped hosts cannot take over, and a reboot
  starts their keepalived again. Let IP protocol 112 through or make the configurations agree, and then start keepalived
  there.

  ## What cannot be undone

  Connections to a host that gave the address up are lost. `runbook rollback` puts back every service and address, and
  so brings the fault back. A failed run undoes nothing by itself.

  ## When it stops

  - A host that the run cannot see answers for the address. It is unreachable, left out by `--limit`, or not in the
    inventory.
  - The holder that is to stay does not answer ARP when another is about to give the address up. The other may be the
    last holder by now.
  - Stopping keepalived would drop another address that has no other holder.
  - The only holder's HAProxy is masked, frozen, not listening, has no unit or does not start. The playbook never takes
    the address from its last holder. To move the address yourself, stop keepalived there.
  - keepalived is disabled or masked on every host, which somebody chose.
  - keepalived runs and does not take the address, because its interface or tracking script fails.

  If one host cannot be seen and nothing answers for the address, the playbook starts the others and exits 1. That host
  may come back with the address, so run the playbook again when it does.

  ## Limits

  An HAProxy that listens counts as live even if it has no working server. That alone is not reported, but it fails the
  request that follows a fix. An address with no frontend in haproxy.cfg needs no HAProxy, unless the unit has failed
  and the file has no frontend at all. The playbook has not been tried with Ceph's real gateways.

inputs:
  keep: { type: list, default: [], help: "Of several holders, the hosts to keep. By default, the best" }
  settle: { type: duration, default: 90s, help: How long clients may take to reach the holder }
  keepalived_config: { type: string, default: /etc/keepalived/keepalived.conf, pattern: /.*, help: keepalived's configuration }

detect:
  - name: Look at the virtual IPs
    hosts: &members masters:storage:balancers
    tasks:
      - import_tasks: tasks/vip-lost/look.yaml

      - name: Say that there are none
        not_installed: keepalived has no virtual IP here.
        when: vips.addresses == []

      - &guard
        name: Check that it can be mended safely
        assert:
          that: vips.obstacles == []
          fail_msg: "{{ vips.obstacles | join(' ') }}"
          quiet: true

      - name: Report the fault
        finding: "{{ item }}"
        loop: "{{ vips.faults }}"

      - name: Say what could not be seen
        debug: { msg: "{{ vips.remarks | join(' ') }}" }
        when: vips.remarks != []

plays:
  - name: Bring back one holder
    hosts: *members
    # An undo could drop the only holder.
    on_failure: keep
    tasks:
      - name: Check that the hosts to keep are known
        assert:
          that: keep | difference(ansible_play_hosts) == []
          fail_msg: "{{ keep | difference(ansible_play_hosts) | join(', ') }} is not in this run, so it cannot be kept."
          quiet: true

      - import_tasks: tasks/vip-lost/look.yaml

      - *guard

      # Another member may do. The next look tells.
      - name: Start HAProxy
        service: { name: haproxy, state: started }
        throttle: 1
        register: haproxy
        ignore_errors: true
        when: vips.start_haproxy

      - include_tasks: tasks/vip-lost/look.yaml
        when: ansible_play_hosts | map('extract', hostvars, 'haproxy') | reject('skipped') | list != []

      - include_tasks: tasks/vip-lost/move.yaml
        loop: "{{ range(1 if ansible_check_mode else ansible_play_hosts | length + 1) }}"
        loop_control: { loop_var: step }
        when: vips.moving

      - name: Say what a dry run cannot know
        debug: { msg: "More hosts may have to give the address up. That depends on which of them keepalived chooses next." }
        run_once: true
        when: ansible_check_mode and vips.moving

  - name: Verify
    hosts: *members
    on_failure: keep
    tasks:
      - import_tasks: tasks/vip-lost/look.yaml

      - name: Check that each address has one holder, with a live HAProxy
        assert:
          that: vips.faults == [] and vips.addresses | rejectattr('holders') | list == []
          fail_msg: "{{ (vips.obstacles or vips.faults or vips.remarks) | join(' ') }}"
          quiet: true

      # It only tells the neighbours what is so. arping is optional, and the request below waits for those that missed it.
      - name: Announce the holder
        command: arping -U -c 2 -I {{ item.device }} {{ item.address }}
        changed_when: false
        failed_when: false
        loop: "{{ vrrp.addresses | selectattr('held') }}"
        loop_control: &by_address { label: "{{ item.address }}" }

      - name: Connect to the address from every member
        wait_for: { host: "{{ item.address }}", port: "{{ item.port }}", timeout: "{{ settle }}" }
        loop: "{{ vips.addresses | selectattr('port') }}"
        loop_control: *by_address

      - name: Make a request through it
        uri: { url: "{{ item.url }}", validate_certs: false, use_proxy: false, follow_redirects: none, timeout: 10 }
        register: request
        failed_when: false
        until: 200 <= request.status < 500
        retries: "{{ (settle / 5) | int }}"
        delay: 5
        loop: "{{ vips.addresses | selectattr('url') }}"
        loop_control: *by_address

      - name: Say where keepalived stays stopped
        debug: { msg: "keepalived stays stopped, so this host cannot take over. Once it can hear the others' VRRP: systemctl start keepalived" }
        when: silenced | default(false)

      - name: Check that every member was seen
        assert:
          that: vips.addresses | selectattr('unseen') | list == []
          fail_msg: "{{ vips.remarks | join(' ') }} Run this again with every member."
          quiet: true
