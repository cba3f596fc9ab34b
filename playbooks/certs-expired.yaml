title: The certificates of Kubernetes and etcd have expired, or soon will
description: >-
  kubeadm's certificates last a year. This playbook renews them on every master, hands the new ones to what held the
  old, and restarts etcd and the control plane in turn.
outcome: cures
alerts:
  - KubeClientCertificateExpiration
  - KubeletClientCertificateExpiration
  - KubeletClientCertificateRenewalErrors
  - KubeAPIDown
symptoms:
  - "x509: certificate has expired or is not yet valid"
  - "You must be logged in to the server (Unauthorized)"
  - "remote error: tls: expired certificate"
  - "part of the existing bootstrap client certificate in /etc/kubernetes/kubelet.conf is expired"
notes: |
  The playbook is for clusters that kubeadm laid out in `/etc/kubernetes`, as CSM's are. It works with no quorum and no
  API, and etcd and the control plane may be systemd units or static pods. The masters need `openssl`, and for the fix
  `kubeadm`, `kubectl` and `curl`.

  ## What it does

  A certificate is due if it ends within `warn`, which is 30 days by default.

  1. It renews kubeadm's certificates and kubeconfigs that are due. The new certificates last a year and have RSA keys,
     unless `kubeadm_config` says otherwise. The cluster's own ConfigMap is not read.
  2. On every node, the playbook puts the new certificate and key into the kubeconfigs in `copies`, if they are due and
     hold an older administrator's certificate of this cluster. A kubeconfig in `user_copies` is updated only if it
     holds the very certificate that was renewed, and its key. The run names the others. No host gets a kubeconfig that
     it did not have.
  3. If a kubelet's client certificate has expired, the playbook signs a new one and restarts that kubelet.
  4. It restarts the etcd members and API servers that are down. It also restarts each controller manager and scheduler
     that started before its kubeconfig was written.
  5. If a master has `/etc/cray`, the playbook renews CSM's Secrets `kube-etcdbackup-etcd` and `etcd-client-cert` when
     they are due, and restarts vmagent.
  6. It restarts the working etcd members and API servers that still serve a due certificate, each once the last is
     back.

  With a single master, the API is down during its restart. A static pod that has been crashing can take five minutes to
  be tried again. A host that is down holds up only the restarts that need it, and `runbook resume` finishes that host
  later.

  ## What cannot be undone

  A rollback does not restart a kubelet or vmagent again. It does restore every file and Secret, and restarts the
  control plane on them. **If the old certificates have expired, a rollback brings the outage back.** Like the fix, it
  refuses to restart a working server while the others are down. The backups on each host hold the old keys.

  ## When it stops

  In these cases the check fails with the cause, and no host is changed:

  - A certificate authority has expired. kubeadm does not renew one.
  - The authority of a due certificate has no key on that master, or another authority signed the certificate. kubeadm
    would skip it, or sign it with the wrong authority.
  - The clock of a master, or of a node with something due, is more than `max_skew` from this machine's, or a
    certificate is not yet valid. The clock may be the whole fault, and the new dates would be wrong.
  - A master with something due has no kubeadm, or no master is in the run.

  The run stops before a restart in these cases:

  - Another etcd member does not serve, or no other API server does. Restarting a working one could take the cluster
    down.
  - The kubelet of a static pod is not running, so nothing would start the pod again.

  If an authority ends within `warn`, the certificates are renewed, and the run then fails and names the authority. It
  does the same for an old issue of the authority in a kubeconfig, and for a certificate under another key of the two
  Secrets. If a Secret cannot be read, or a running server shows no certificate, the run renews what it can and exits 1.

  ## Limits

  You must replace copies outside the inventory yourself, such as those on laptops. The playbook does not look at a
  kubelet's own `kubelet.crt`, since by default nothing checks it. It cannot notice clocks that are all wrong together
  with this machine's. It has not been tried with the real vmagent or etcd backup job.

inputs:
  warn: { type: duration, default: 30d, max: 300d, help: A certificate that ends within this time is due }
  max_skew: { type: duration, default: 2m, help: How far a host's clock may be from this machine's }
  start_timeout: { type: duration, default: 6m, min: 10, max: 9m, help: How long a program may take to serve again }
  copies:
    type: list
    default: [/etc/kubernetes/admin.conf, ~/.kube/config]
    help: Where the nodes keep the administrator's kubeconfig
  user_copies: { type: list, default: [/home/*/.kube/config], help: Where users may have copied it to }
  kubelet_conf: { type: string, default: /etc/kubernetes/kubelet.conf, pattern: /.*, help: The kubelet's kubeconfig }
  kubeadm_config: { type: string, default: "", pattern: (/.*)?, help: "A kubeadm configuration on the masters, for another lifetime or key type" }

detect:
  - name: Look at the certificates
    hosts: &nodes masters:etcd:workers:storage
    tasks:
      - import_tasks: tasks/certs-expired/look.yaml

      - name: Check that a master was seen, which alone knows the cluster's authority
        assert:
          that: ansible_play_hosts | intersect(groups.masters | default([])) != []
          fail_msg: "{{ clients[0].text }}, but no master is in the run to renew it from."
          quiet: true
        vars: { clients: "{{ held.due | selectattr('kind', 'eq', 'client') | selectattr('in_use') | list }}" }
        when: clients != []

      - name: Say that there is no such cluster
        not_installed: No master has kubeadm's certificates in /etc/kubernetes/pki.
        when: authorities == [] and not anything_due and groups.masters | default([]) is subset(ansible_play_hosts)

      - name: Say that the cluster's certificates were not seen
        debug: { msg: "No master in this run has kubeadm's certificates, so the cluster's own were not looked at." }
        when: authorities == [] and not anything_due and groups.masters | default([]) is not subset(ansible_play_hosts)
        run_once: true

      - import_tasks: tasks/certs-expired/guard.yaml
        when: anything_due

      - name: Report what is due
        finding: "{{ due | join('; ') }}"
        when: due != []

      - name: Check that nothing else is wrong, which this cannot mend
        assert: { that: "doubts == []", fail_msg: "{{ doubts | join('; ') }}. This playbook cannot mend that.", quiet: true }
        when: not anything_due

      - name: Say which servers could not be asked
        not_checked: "{{ plane.silent | join('; ') }}, so only its files were looked at."
        when: plane.silent | default([]) != [] and not anything_due

      - name: Look for CSM
        stat: { path: /etc/cray, get_checksum: false }
        register: csm
        when: "'masters' in group_names and plane.present"

  - name: Look at CSM's Secrets
    hosts: masters
    tasks:
      - when: csm.stat.exists | default(false) and not anything_due
        run_once: true
        block:
          - import_tasks: tasks/certs-expired/read-secrets.yaml
            vars: { must_read: false }

          - name: Report a Secret that was left behind
            finding: "{{ outdated | map(attribute='text') | join('; ') }}"
            when: outdated != []

          - name: Say that they could not be read
            not_checked: "Not all of CSM's Secrets were looked at, as {{ stored.unreadable | join('; ') }}"
            when: stored.unreadable != []

plays:
  # No any_errors_fatal: a host that is down must not keep the others in the outage.
  - name: Renew the certificates
    hosts: *nodes
    tasks:
      - import_tasks: tasks/certs-expired/look.yaml

      - name: Choose the master that signs for this host
        set_fact: { signer: "{{ inventory_hostname if inventory_hostname in signers else signers | first | default }}" }
        vars:
          signers: >-
            {{ ansible_play_hosts | intersect(groups.masters | default([])) | map('extract', hostvars)
               | selectattr('plane.present') | map(attribute='inventory_hostname') | list }}

      - name: Check that there is one
        assert: { that: "signer != ''", fail_msg: No master in the run has kubeadm's certificates., quiet: true }

      - import_tasks: tasks/certs-expired/guard.yaml

      - name: Renew them with kubeadm
        kubeadm_renew: { within: "{{ warn }}", max_skew: "{{ max_skew }}", config: "{{ kubeadm_config }}" }
        when: plane.present | default(false)

  - name: Hand out the new certificates
    hosts: *nodes
    independent: true
    on_failure: keep
    tasks:
      - import_tasks: tasks/certs-expired/renew-kubelet.yaml
        when: expired_kubelet != []

      - import_tasks: tasks/certs-expired/spread.yaml

  # None of these can serve before a quorum of them has started, so there is no waiting between them.
  - name: Restart the etcd members that are down
    hosts: &planes masters:etcd
    serial: 1
    on_failure: keep
    vars:
      is_silent: "{{ 'etcd' in now.components and not now.components.etcd.serves }}"
    tasks:
      - name: See whether it shows a certificate that is in date
        control_plane: { wait: 10 }
        register: now

      - name: See whether it serves all the same, at another address
        etcd_status: { timeout: 3 }
        register: etcd
        failed_when: false
        when: is_silent

      - name: Restart etcd, which is down
        control_plane_restart: &etcd { name: etcd, within: "{{ warn }}", wait: "{{ start_timeout }}" }
        when: is_silent and not etcd.own.healthy | default(false)

  - name: Wait for etcd
    hosts: *planes
    independent: true
    tasks:
      - name: Wait until it has a quorum
        etcd_status:
        register: etcd
        until: etcd is succeeded and etcd.no_quorum is none
        delay: 2
        retries: "{{ start_timeout // 10 }}"
        when: "'etcd' in plane.components"

  - name: Restart the API servers that are down
    hosts: masters
    serial: 1
    independent: true
    on_failure: keep
    vars: &apiserver
      has_apiserver: "{{ plane.components['kube-apiserver'].state | default('stopped') != 'stopped' }}"
    tasks:
      - when: has_apiserver
        block:
          - name: See whether it listens
            control_plane: { wait: 10 }
            register: now

          - name: See whether it answers a read
            api_request: { kubeconfig: /etc/kubernetes/admin.conf, server: "https://{{ now.components['kube-apiserver'].address }}" }
            register: first_read
            when: now.components['kube-apiserver'].serves

          - when: not first_read.ok | default(false)
            block:
              - name: Restart the API server
                control_plane_restart: { name: kube-apiserver, within: "{{ warn }}", wait: "{{ start_timeout }}" }

              - import_tasks: tasks/certs-expired/await-apiserver.yaml

  - name: Restart the controllers
    hosts: masters
    serial: 1
    on_failure: keep
    tasks:
      - name: Restart the controller manager and the scheduler
        control_plane_restart: { name: "{{ item }}", wait: "{{ start_timeout }}" }
        loop: "{{ plane.components | intersect(['kube-controller-manager', 'kube-scheduler']) }}"

  - name: Renew CSM's Secrets
    hosts: masters
    independent: true
    on_failure: keep
    tasks:
      - when: csm.stat.exists | default(false)
        run_once: true
        block:
          - name: Wait until the API answers at the address in admin.conf
            api_request: { kubeconfig: /etc/kubernetes/admin.conf, wait: 5 }
            register: api
            until: api.ok
            delay: 2
            retries: "{{ start_timeout // 10 }}"

          # One that cannot be read does not hold up the other. The last play fails for it.
          - import_tasks: tasks/certs-expired/read-secrets.yaml
            vars: { must_read: false }

          - include_tasks: tasks/certs-expired/renew-secrets.yaml
            loop: "{{ outdated | map(attribute='source') | unique }}"
            loop_control: { loop_var: object }

  - name: Restart the other etcd members in turn
    hosts: *planes
    serial: 1
    on_failure: keep
    tasks:
      - when: "'etcd' in plane.components"
        block:
          - &await_members
            name: Wait until every member serves
            etcd_status:
            register: etcd
            until: etcd is succeeded and etcd.healthy
            delay: 2
            retries: "{{ start_timeout // 10 }}"

          - name: Restart etcd
            control_plane_restart: *etcd

          - *await_members

  - name: Restart the other API servers in turn
    hosts: masters
    serial: 1
    on_failure: keep
    vars: *apiserver
    tasks:
      - when: has_apiserver
        block:
          - name: Restart the API server
            control_plane_restart:
              name: kube-apiserver
              others: "{{ addresses + others | map('regex_replace', '$', ':6443') | list }}"
              within: "{{ warn }}"
              wait: "{{ start_timeout }}"
            vars:
              others: "{{ groups.masters | difference([inventory_hostname]) }}"
              addresses: >-
                {{ others | map('extract', hostvars) | map(attribute='plane.components.kube-apiserver.address', default='')
                   | select | list }}

          - import_tasks: tasks/certs-expired/await-apiserver.yaml

  - name: Verify
    hosts: *nodes
    tasks:
      - name: Wait until the whole control plane runs
        control_plane:
        register: now
        until: now.components.values() | selectattr('state', 'eq', 'down') | list == []
        consecutive: 2
        delay: 2
        retries: "{{ start_timeout // 2 }}"
        when: plane.present | default(false)

      - import_tasks: tasks/certs-expired/look.yaml

      - name: Check that nothing is due any more, on disk or as served
        assert:
          that: due + doubts == []
          fail_msg: "{{ (due + doubts) | join('; ') }}. This playbook cannot mend that."
          quiet: true

      - name: Read from the API with each of these kubeconfigs
        api_request: { kubeconfig: "{{ item }}", wait: 5 }
        loop: >-
          {{ held.certificates | selectattr('kind', 'eq', 'client') | selectattr('in_use')
             | selectattr('signed_by', 'in', authorities) | map(attribute='source') | unique }}
        register: api
        # A storage node may have the file, and no kubectl.
        until: api.ok or 'no client' in api.cause
        failed_when: not api.ok and ('no client' not in api.cause or 'masters' in group_names)
        delay: 2
        retries: "{{ start_timeout // 10 }}"

  - name: Verify CSM's Secrets
    hosts: masters
    tasks:
      - when: csm.stat.exists | default(false)
        run_once: true
        block:
          - import_tasks: tasks/certs-expired/read-secrets.yaml
            vars: { must_read: true }

          - name: Check that nothing in them is due any more
            assert:
              that: outdated == []
              fail_msg: "{{ outdated | map(attribute='text') | join('; ') }}. This playbook cannot mend that."
              quiet: true
